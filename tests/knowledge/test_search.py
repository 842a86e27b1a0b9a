"""Splitting into passages, and ranking them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge import Knowledge
from knowledge.ingest.splitting import MAX_PASSAGE, split
from knowledge.models.encoder import DEFAULT, Encoder
from knowledge.models.reranker import Reranker
from knowledge.quoting.sentences import sentences
from knowledge.reading import Section
from knowledge.search.retriever import Retriever


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Lee paid $3.50 to J. R. Smith, e.g. for tea.", " Was it fair?", ' "No!"', " She left."],
        ["他说：“明天见。”", "真的吗？", "单价为3.5元。"],
        ["1. Open the lid.", "\n2. Add water."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    text = "".join(parts)
    assert [text[slice(*span)] for span in sentences(text)] == [part.strip() for part in parts]


@given(st.lists(st.sampled_from(["Word ", "字", ". ", "。", "\n", "\n\n", ", ", "x" * 700, "长" * 300, "a b " * 90])))
def test_passages_lose_no_text_keep_their_heading_and_stay_short(parts):
    text = "".join(parts)
    pieces = split([Section(text, "Heading", "page 2")])
    assert "".join("".join(piece.body for piece in pieces).split()) == "".join(text.split())
    assert all((piece.heading, piece.place) == ("Heading", "page 2") for piece in pieces)
    assert all(len(piece.body) <= MAX_PASSAGE for piece in pieces)


@pytest.fixture
def library(embedded):
    return embedded.open()


def test_a_code_or_a_name_finds_its_own_row_among_many_alike(library, embedded):
    rows = [f"PX-{1000 + 7 * number},pump,{'Zoë Brandt' if number == 31 else 'Sam Lee'}" for number in range(60)]
    library.add(embedded.file("stock.csv", "\n".join(["code,item,keeper", *rows])))
    for query, wanted in [("PX-1287", "PX-1287"), ("px1350", "PX-1350"), ("zoe brandt", "PX-1217")]:
        assert f"code: {wanted}" in library.search(query, k=1)[0].text
        assert library.find(query).quotes[0].text.startswith(f"code: {wanted}")


def test_a_code_that_is_not_there_is_not_answered_by_its_neighbour(library, embedded):
    library.add(embedded.file("orders.txt", "Order ORD-1778 was shipped on 4 May.\n\nOrder ORD-1776 was cancelled."))
    assert library.find("when was ORD-1777 shipped?").answered == 0


def test_a_passage_in_the_questions_own_language_wins(library, embedded):
    library.add(embedded.file("en.md", "# Pool\n\nThe swimming pool opens at seven in the morning."))
    library.add(embedded.file("zh.md", "# 游泳池\n\n游泳池每天早上七点开门。"))
    for question, source in [("when does the pool open?", "en.md"), ("游泳池几点开门？", "zh.md")]:
        assert library.find(question).quotes[0].passage.source == source


def test_a_visitor_finds_their_own_passage_among_many_nearer_ones_of_others(place):
    library = place.open()
    crowd = "\n\n".join(f"# Gate {number}\n\nThe gate code is {number}." for number in range(150))
    library.add(place.file("upload", crowd), name="notes.md", collection="home", user="ann")
    library.add(place.file("upload", "Bins go out on Monday."), name="notes.md", collection="home", user="bob")
    for documents in (None, ["home"], ["notes.md"]):
        found = library.search("gate code", k=50, documents=documents, user="bob")
        assert [passage.text for passage in found] == ["Bins go out on Monday."]
    with pytest.raises(ValueError, match="no collection or document 'home'"):
        library.search("gate code", documents=["home"], user="eve")


def test_where_a_model_cannot_be_loaded_search_works_without_it_and_the_status_says_so(embedded):
    absent = str(embedded.root / "absent")
    encoder, reranker = Encoder(absent, DEFAULT), Reranker("english", absent)
    library = Knowledge(
        embedded.data, encoder, documents_dir=embedded.folder, retriever=Retriever(encoder, reranker, None)
    )
    embedded.opened.callback(library.close)
    library.add(embedded.file("notes.md", "# Yard\n\nThe gate code is 4417.\n\n# Bins\n\nBins go out on Monday."))
    assert library.find("what is the code for the gate?").quotes[0].text == "The gate code is 4417."
    assert reranker.status.state == "failed" and "cannot be loaded" in reranker.status.detail
    assert encoder.status.state == "ready" and f"{DEFAULT} stands in" in encoder.status.detail


def test_the_end_of_a_long_passage_is_found_by_its_meaning(library, embedded):
    filler = "The committee reviewed the quarterly figures and noted them without further comment. " * 14
    library.add(embedded.file("long.txt", filler + "A puppy was asleep under the table."))
    library.add(embedded.file("short.txt", "The meeting room has a new carpet."))
    assert library.search("young dog")[0].source == "long.txt"


@pytest.mark.parametrize("query", ["", "the", "🙂", "\ud83d", "word " * 5000])
def test_any_query_gets_the_best_passages_in_order(library, embedded, query):
    library.add(embedded.file("notes.md", "\n\n".join(f"# {word}\n\nAbout {word}." for word in ("a", "tea", "茶"))))
    scores = [passage.score for passage in library.search(query, k=2)]
    assert len(scores) == 2 and 1 >= scores[0] >= scores[1] >= 0
    assert 0 <= library.coverage(query).probability <= ("word" in query)


def test_asking_for_no_passages_is_refused(library):
    with pytest.raises(ValueError, match="k must be at least 1"):
        library.search("tea", k=0)
