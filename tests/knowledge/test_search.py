"""Splitting into passages, and ranking them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.reading import Section
from knowledge.splitting import MAX_PASSAGE, sentences, split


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
    assert "".join("".join(part for piece in pieces for part in piece.parts).split()) == "".join(text.split())
    assert all((piece.heading, piece.place) == ("Heading", "Heading, page 2") for piece in pieces)
    assert all(len(piece.text) <= MAX_PASSAGE for piece in pieces)


@pytest.fixture
def library(embedded):
    return embedded.open()


def test_a_code_or_a_name_finds_its_own_row_among_many_alike(library, embedded):
    rows = [f"PX-{1000 + 7 * number},pump,{'Zoë Brandt' if number == 31 else 'Sam Lee'}" for number in range(60)]
    library.add(embedded.file("stock.csv", "\n".join(["code,item,keeper", *rows])))
    for query, wanted in [("PX-1287", "PX-1287"), ("px1350", "PX-1350"), ("zoe brandt", "PX-1217")]:
        [passage] = library.search(query, k=1)
        best = max(passage.sentences, key=lambda sentence: sentence.score)
        assert passage.text[slice(*best.span)].startswith(f"code: {wanted}")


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
    assert 0 <= library.coverage(query).probability < 0.5


def test_asking_for_no_passages_is_refused(library):
    with pytest.raises(ValueError, match="k must be at least 1"):
        library.search("tea", k=0)
