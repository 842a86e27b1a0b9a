"""Answers that a model server writes from the passages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent import Assistant
from agent.tools.rag.writing import _Stream, checked
from tests.support.model_server import Error, ModelServer, Says

QUESTION = "What is the hotel allowance?"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    values = {"data_dir": tmp_path_factory.mktemp("data"), "router": "local", "chroma_url": None, "redis_url": None}
    with ModelServer() as server, Assistant(server.settings(_env_file=None, **values)) as assistant:
        yield server, assistant


@pytest.fixture
def server(served):
    served[0].requests.clear()
    return served[0]


@pytest.fixture
def assistant(served):
    return served[1]


def test_an_answer_is_written_from_numbered_passages_and_streamed_without_false_citations(server, assistant):
    server.then(Says(["It is $165 a night [", "1]", " in all cities [", "9", "]."]))
    _, *pieces, turn = assistant.stream(QUESTION)
    assert "".join(pieces) == turn.answer == "It is $165 a night [1] in all cities."

    [asked], [result] = server.requests, turn.results
    assert QUESTION in asked.message and not asked.tools
    for number, source in enumerate(result.sources, 1):
        assert f'[{number}] {source.source} · {source.place}\n"""\n{source.text}' in asked.message
        assert source.marks
    assert result.value.startswith("The hotel allowance is $165 per night.")


def test_an_overview_is_written_from_across_the_file_and_only_cited_passages_are_sources(server, assistant):
    server.then("Rules for staff [1][6].")
    [result] = assistant.ask("summarise sample-handbook.md").results
    assert result.text == "Rules for staff [1][2]."
    assert [source.source for source in result.sources] == ["sample-handbook.md"] * 2


def test_where_the_model_fails_the_documents_are_quoted(server, assistant):
    server.then(Error(401))
    turn = assistant.ask(QUESTION)
    assert "$165 per night" in turn.answer and "No answer could be written" in turn.answer


def test_an_answer_that_breaks_off_is_kept_with_the_quote(server, assistant):
    server.then(Says("It comes to", finish="cut"))
    [result] = assistant.ask(QUESTION).results
    assert result.incomplete == "broken"
    assert result.text.startswith("It comes to") and "$165 per night" in result.text


def test_the_model_is_not_asked_to_write_from_a_weak_match(server, assistant):
    assert "do not seem to cover" in assistant.ask("Why do volcanoes erupt?", tool="rag").answer
    assert not server.requests


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Yes [1, 2].", "Yes [1][2]."),
        ("Yes [1-5].", "Yes [1][2]."),
        ("是的【2】【3】。", "是的[2]。"),
        ("Yes [^1] [0].", "Yes [1]."),
    ],
)
def test_citations_take_one_form_and_point_at_a_passage(written, shown):
    assert checked(written, 2) == shown


PIECES = st.lists(st.sampled_from([*"[]()!<>\\:^,- \n19a【】", "[1]", "[9]", "(x.png)", "<img src=x>", ": x"]))


@given(PIECES)
def test_what_a_model_writes_holds_no_link_image_or_html(pieces):
    html = MarkdownIt().render(checked("".join(pieces), 2))
    assert "<a " not in html and "<img" not in html


@given(PIECES)
def test_the_streamed_text_is_the_final_text_however_it_is_cut(pieces):
    shown = []
    stream = _Stream(lambda text: checked(text, 2), shown.append)
    for piece in pieces:
        stream.add(piece)
    stream.finish()
    assert "".join(shown) == checked("".join(pieces), 2)
