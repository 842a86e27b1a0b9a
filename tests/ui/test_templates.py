"""States that are hard to bring about in a browser, rendered from their records."""

from datetime import timedelta
from string import Formatter
from types import SimpleNamespace

import pytest

from agent.records import ModelCall, Proof, Refusal, Result, Source
from agent.runtime.progress import Progress
from agent.text import literal
from agent.ui import exports
from agent.ui.prose import marked
from agent.ui.view import WORDS, View
from agent.ui.visit import Visit
from knowledge.common.status import Status


@pytest.fixture(scope="module")
def view(shared_assistant):
    return View(shared_assistant)


@pytest.fixture(scope="module")
def turn(shared_assistant):
    return shared_assistant.ask("17*23")


def shown(view, turn, **changes):
    return view.render("answer", "en", progress=Progress(turn.model_copy(update=changes), done=True))


def test_every_word_of_the_page_is_in_both_languages_with_the_same_blanks():
    for key, texts in WORDS.table.items():
        english, chinese = ({name for _, name, *_ in Formatter().parse(texts[each]) if name} for each in ("en", "zh"))
        assert english == chinese, key


@pytest.mark.parametrize(("language", "reason"), [("en", "the router only chooses"), ("zh", "路由器只负责选择")])
def test_the_panel_shows_what_the_guard_refused_and_the_raw_reply(view, turn, language, reason):
    refusal = Refusal(tool="calculator", proposed="391", reason="answered")
    evidence = turn.decision.evidence.model_copy(update={"reply": "<think>391", "refusals": (refusal,)})
    guarded = turn.model_copy(update={"decision": turn.decision.model_copy(update={"evidence": evidence})})
    panel = view.render("panel", language, progress=Progress(guarded, done=True))
    assert all(part in panel for part in (reason, "391</s>", "<pre>&lt;think&gt;391</pre>"))


def test_a_turn_in_a_models_queue_says_that_it_waits(view, turn):
    waiting = turn.model_copy(update={"results": (Result(tool="llm", ok=True, text=""),), "answer": ""})
    progress = Progress(waiting, running=frozenset({0}), queued=frozenset({0}))
    assert "Waiting for the model" in view.render("answer", "en", progress=progress)


def test_a_note_beyond_the_results_is_shown(view, turn):
    assert "<em>Not saved.</em>" in shown(view, turn, answer=f"{turn.answer}\n\n*Not saved.*")


def test_only_a_number_that_has_a_source_becomes_a_citation(view, turn):
    text = f"Yes [1], not [2], `a[1]` or {literal('b[1]')}."
    result = Result(tool="rag", ok=True, text=text, sources=(Source(source="a.md", text="Yes."),))
    assert shown(view, turn, results=(result,)).count("data-cite=") == 1


def test_a_turn_of_a_tool_that_is_gone_can_still_be_read(view, turn):
    call = turn.decision.calls[0].model_copy(update={"tool": "gone"})
    old = turn.model_copy(update={"decision": turn.decision.model_copy(update={"calls": (call,)})})
    assert '<span class="tool">gone' in view.render("panel", "en", progress=Progress(old, done=True))


def test_a_slow_turn_is_exported_before_the_quick_one_that_overtook_it(shared_assistant, view, turn):
    for query, seconds in (("quick", 1), ("slow", 0)):
        created = turn.created + timedelta(seconds=seconds)
        changes = {"id": query, "query": query, "conversation": "race", "created": created}
        shared_assistant.store.save("racer", turn.model_copy(update=changes))
    visit = SimpleNamespace(assistant=shared_assistant, user="racer")
    transcript = exports.transcript(Visit.turns(visit, "race")).content
    assert transcript.index("> slow") < transcript.index("> quick")


def test_overlapping_marks_neither_repeat_nor_lose_text():
    assert marked("a<b>cde", [(3, 6), (1, 4), (4, 5)]).striptags() == "a<b>cde"


def test_a_failure_is_told_before_what_is_still_loading(view):
    statuses = {"router": Status("classifier", "loading", progress=0.4), "model": Status("big", "failed", "Bad key.")}
    pill, details = view.render("status", "en", statuses=statuses, is_server=False).split("</button>")
    assert "failed" in pill
    assert "Bad key." in details
    assert "40%" in details


def test_a_proved_figure_is_a_button_and_the_sql_is_folded(view, turn):
    proofs = (Proof(span=(2, 4), origin="message", words="<27> it is"), Proof(span=(9, 11), origin="result", words="5"))
    result = Result(tool="table", text="**27** `a 5`", proofs=proofs, query="SELECT 1 < 2")
    html = shown(view, turn, results=(result,))
    assert f'<strong><button class="proved" popovertarget="proof-{turn.id}-0-0">27</button></strong>' in html
    assert all(part in html for part in ("&lt;27&gt; it is", " 5</button></code>", "<pre>SELECT 1 &lt; 2</pre>"))


def test_the_panel_shows_each_model_call_and_what_the_model_read(view, turn):
    call = turn.decision.calls[0].model_copy(update={"proposal": "17 times 23", "chained": True})
    asked = ModelCall(purpose="route", model="m", asked="<q>", reply="<r>", refused="Made up.", input_tokens=1200)
    changes = {"decision": turn.decision.model_copy(update={"calls": (call,)}), "model_calls": (asked,)}
    panel = view.render("panel", "en", progress=Progress(turn.model_copy(update=changes), done=True))
    parts = ("17 times 23</p>", "the step before", "&lt;q&gt;</pre>", "&lt;r&gt;</pre>", "Made up.</p>", "1,200 → 0")
    assert all(part in panel for part in parts)
