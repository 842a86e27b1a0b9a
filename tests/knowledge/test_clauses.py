"""A numbered clause is found with all that belongs to it, and nothing of its neighbours."""

import random

import pytest

from knowledge.clauses import Label, Outline
from knowledge.ingest.splitting import split
from knowledge.reading import read
from knowledge.reading.numbering import counted, numeral
from knowledge.storage.entries import Entry
from tests.support.files import pdf, typed


def found(name, content, *labels):
    """Each label is a kind and a number, as in "clause 5.b"."""
    chunks = split(read(content.encode(), name).sections)
    outline = Outline(Entry("", name, name, "", 0, 0, len(chunks), "v"), chunks)
    return outline.find([Label(tuple(number.split(".")), kind) for kind, number in map(str.split, labels)])


def quoted(*arguments):
    return [" ".join(clause.quote.text.split()) for clause in found(*arguments)]


DOTTED = {
    "paragraphs.md": "2.1 Cats may stay.\n\n2.2 Dogs need consent.\n\n2.3 Fish are free.",
    "joined.md": "2.1 Cats may stay.\n2.2 Dogs need consent.\n2.3 Fish are free.",
    "headings.md": "# 2 Pets\n\n## 2.1 Cats may stay.\n\n## 2.2 Dogs need consent.\n\n## 2.3 Fish are free.",
    "contents.txt": "2.1 Cats\n2.2 Dogs\n\n2.2 Dogs ........ 4\n\n2.1 Cats may stay.\n\n2.2 Dogs need consent.",
    "extract.txt": "2.2 Dogs need consent.\n\n3. Repairs\n\n3.1 Call us.",
    "lines.pdf": pdf(typed(["2.1 Cats may stay.", "2.2 Dogs need consent.", "2.3 Fish are free."])),
}


@pytest.mark.parametrize("name", DOTTED)
def test_a_clause_is_found_however_it_is_set_out(name):
    assert quoted(name, DOTTED[name], "clause 2.2") == ["2.2 Dogs need consent."]


BYLAWS = """ARTICLE II
MEMBERS

Section 1. Anyone may join.

Section 2. A member must not:
(a) row at night, except:
(i) in a race;
(ii) with a coach;
(b) lend a boat.

ARTICLE III
MEETINGS

Section 1. We meet in May, as Section 2 allows.
"""
NESTED = "1. Rent is due.\n2. Pets may stay.\n    1. Cats are free.\n    2. Dogs pay.\n3. We repair."
LAW = "# 第一章 总则\n\n第十一条 养犬须登记。\n\n"
LAW += "第十二条 不得有下列行为：\n\n（一）遗弃；\n\n（二）虐待。\n\n"
LAW += "# 第二章 罚则\n\n第十三条 违反第十二条的，罚款。"
LETTERS = "1. Bring these:\n" + "".join(f"({letter}) item {letter};\n" for letter in "ghij")


@pytest.mark.parametrize(
    ("name", "content", "labels", "wanted"),
    [
        ("a.txt", BYLAWS, ["article 3"], ["ARTICLE III MEETINGS Section 1. We meet in May, as Section 2 allows."]),
        ("a.txt", BYLAWS, ["article 2", "section 1"], ["Section 1. Anyone may join."]),
        ("a.txt", BYLAWS, ["article 3", "section 2"], []),
        ("a.txt", BYLAWS, ["section 2.b"], ["Section 2. A member must not: … (b) lend a boat."]),
        (
            "a.txt",
            BYLAWS,
            ["section 2.a.ii"],
            ["Section 2. A member must not: … (a) row at night, except: … (ii) with a coach;"],
        ),
        ("a.txt", LETTERS, ["clause 1.i"], ["1. Bring these: … (i) item i;"]),
        ("a.md", NESTED, ["clause 2.2"], ["2. Dogs pay."]),
        ("a.txt", "1 Rent\n\n1.1 Pay it.\n\n2 Use\n\n2.1 Be kind.", ["section 1"], ["1 Rent 1.1 Pay it."]),
        ("a.md", NESTED, ["clause 3"], ["3. We repair."]),
        ("a.md", NESTED, ["clause 2.3"], []),
        ("a.md", LAW, ["article 12"], ["第十二条 不得有下列行为： （一）遗弃； （二）虐待。"]),
        ("a.md", LAW, ["article 12", "item 2"], ["第十二条 不得有下列行为： … （二）虐待。"]),
        ("a.md", LAW, ["chapter 2"], ["第二章 罚则 第十三条 违反第十二条的，罚款。"]),
        ("a.md", LAW, ["article 2"], []),
        ("a.csv", "No.,Term\n2.1,Cats may stay.\n2.2,Dogs pay.", ["clause 2.2"], ["No.: 2.2; Term: Dogs pay."]),
    ],
)
def test_a_clause_ends_where_the_next_begins_and_keeps_its_lead(name, content, labels, wanted):
    assert quoted(name, content, *labels) == wanted


def test_a_clause_that_runs_over_the_page_has_both_pages():
    content = pdf(typed(["4.1 You must not:", "\\(a\\) smoke;"]), typed(["\\(b\\) drum.", "4.2 We may visit."]))
    [clause] = found("a.pdf", content, "clause 4.1")
    assert (clause.quote.passage.place, clause.quote.text.split()[-1]) == ("pages 1–2", "drum.")


def test_a_long_clause_says_that_it_is_cut():
    [clause] = found("a.md", "# 1. Terms\n\n" + "A term of some length stands here.\n\n" * 400, "section 1")
    assert not clause.is_whole and 5000 < len(clause.quote.text) <= 6000


def test_every_clause_of_a_random_outline_is_found_whole():
    dice = random.Random(7)
    for _ in range(30):
        numbers = [(1,)]
        while len(numbers) < 25:
            kept = numbers[-1][: dice.randint(1, 3)]
            numbers.append((*kept, 1) if kept == numbers[-1] and dice.random() < 0.4 else (*kept[:-1], kept[-1] + 1))
        lines = {n: f"{'.'.join(map(str, n))}{'.' * (len(n) == 1)} Term {at} holds." for at, n in enumerate(numbers)}
        asked = dice.choice(numbers)
        wanted = " ".join(line for number, line in lines.items() if number[: len(asked)] == asked)
        assert quoted("a.txt", "\n\n".join(lines.values()), f"clause {'.'.join(map(str, asked))}")[:1] == [wanted]


def test_a_numeral_reads_back_as_its_number():
    assert all(counted(numeral(number, "一")) == number for number in range(1, 1000))
    assert [counted(each) for each in ("xiv", "一千二百六十", "一千零五", "twelve", "mix")] == [14, 1260, 1005, 12, 0]
