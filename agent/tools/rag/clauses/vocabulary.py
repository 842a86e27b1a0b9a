"""The words around a clause's number: patterns, compiled from vocabulary.toml."""

from functools import cache

from agent.text import toml_beside
from agent.tools.rag.vocabulary import compiled, grammar, listed, one_of
from knowledge.clauses.labels import ENGLISH_KIND

CITED = "\ufff9"
"""Stands where a clause's number stood."""


class ClauseWords:
    def __init__(self) -> None:
        table = {key: listed(text) for key, text in toml_beside(__file__, "vocabulary.toml").items()}
        own = {key: one_of(phrases) for key, phrases in table.items()}
        self.alike = [compiled(one_of(line.split())) for line in table["alike"]]
        incidental = grammar().phrases("summary", "overview", "glance", "says", "after", "this", "polite", "filler")
        # The longest phrase is taken and never given back: a run of them could be cut in exponentially many ways.
        small = f"(?>{one_of([*incidental, *table['manner'], *table['asking'], *table['citing'], *table['own']])})"
        kind = f"(?:{own['personal']}|{grammar().document.pattern})"
        self.small = compiled(small)
        """Every word that may stand with a number, where nothing is asked but what the clause says."""
        self.citing, self.task, self.own = (compiled(own[key]) for key in ("citing", "tasks", "own"))
        self.neighbour = compiled(rf"(?:(?P<next>{own['next']})|{own['previous']})(?: (?:{ENGLISH_KIND})\b)?")
        self.work, self.personal = compiled(rf"(?<!办){own['works']}(?:\W*$| )|《"), compiled(kind)
        self.afterwards = compiled(rf"[.。,，!！] ?(?=.*(?:what|什么|啥))(?:{small}|[ ?？])+$")
        """Ends "My landlord cites clause 4. What does it say?"."""
        self.ends_phrase = compiled(rf"{CITED}(?: [\u3400-\u9fff]| ?+(?:{small}|\W|$))")
        self.name = compiled(rf".*(?:{own['works']}|{kind})(?: \d+)?(?!\w| of )")
        """A name without what follows it, as in "clause 2 of the lease bans dogs"."""
        word = rf"(?:{own['works']}|{kind}|(?!{small})[a-z\d][a-z\d'.&/-]*)"
        name = rf"(?:(?:the|{own['own']}) )*(?P<name>{word}(?: (?:of |and |the )*{word}){{0,5}})"
        chinese = r"(?P<name>[《\w][\w《》 ]{0,60}?)(?<![a-z] )[的里面中上呢]*[,，]? ?"
        self.owners = [
            compiled(rf"{CITED} (?!{own['manner']})(?:(?P<of>of)|in|from) {name}"),
            compiled(rf"(?<![^ ]){name}[,:]? ?{CITED}"),
            compiled(rf"(?:^|[，。；：！？])(?=[^{CITED}，]*[\u3400-\u9fff]){small}*+{chinese}{CITED}"),
            compiled(rf"(?:^|\b(?=\w+ (?:the|my|our) ))(?:in|under|per|from|according to|does|do) {name}"),
        ]
        """Where a document's name may stand, likeliest first."""


@cache
def words() -> ClauseWords:
    return ClauseWords()
