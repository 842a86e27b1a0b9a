"""Scans as people make them: tilted, stamped, transparent. And PDFs in Chinese, and with numbered pages."""

import io
import re
import textwrap

import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from knowledge.ingest.splitting import split
from knowledge.quoting import pages
from knowledge.reading import ReadingJob, page_picture, read
from knowledge.reading.printed import ocr
from tests.support.files import pdf, photo, saved_as, typed

PRICES = [("Ferry", "Fare"), ("Adult", "14.20"), ("Child", "6.75"), ("Bicycle", "3.10"), ("Dog", "2.40")]
STAMP = [
    *typed(["Signed electronically by both parties, reference 7C41-90AB-22E7"], top=770),
    *typed(["Scanned with a phone, and uploaded to the members' portal"], top=20),
]


def text_of(content, name):
    return "\n\n".join(section.text for section in read(content, name).sections)


def price_list(angle):
    picture = Image.new("RGB", (1000, 420), "white")
    for row, cells in enumerate(PRICES):
        for left, cell in zip((60, 840), cells, strict=True):
            ImageDraw.Draw(picture).text((left, 110 + 40 * row), cell, "black", ImageFont.load_default(26))
    return picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor="white")


def under_type(picture, *typed_pages):
    """A PDF whose pages are each a picture, with some typed text over it."""
    document = pypdfium2.PdfDocument(pdf(*typed_pages).encode())
    for page in document:
        image = pypdfium2.PdfImage.new(document)
        image.load_jpeg(io.BytesIO(saved_as("JPEG", picture)))
        image.set_matrix(pypdfium2.PdfMatrix().scale(540, 700).translate(36, 50))
        page.insert_obj(image)
        page.gen_content()
    document.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(("tilt", "turn"), [(1.5, 0), (-3, 0), (8, 0), (3, 90)])
def test_each_row_of_a_tilted_table_keeps_its_own_price(tilt, turn):
    picture = price_list(tilt).rotate(turn, expand=True)
    assert text_of(saved_as("PNG", picture), "a.png").split("\n\n") == [
        f"Ferry: {name}; Fare: {fare}" for name, fare in PRICES[1:]
    ]


def test_a_tilted_page_is_shown_level_with_its_row_marked():
    layouts = pages.packed(read(scan := saved_as("PNG", price_list(4)), "a.png").layouts)
    shown = Image.open(io.BytesIO(page_picture(scan, "a.png", 1, pages.turns(layouts, 1))))
    [(_, top, _, bottom)] = pages.marks(layouts, 1, ["Ferry: Child; Fare: 6.75"])
    row = shown.crop((0, top * shown.height, shown.width, bottom * shown.height))
    assert text_of(saved_as("PNG", row), "row.png") == "Child 6.75"


def test_a_scan_is_read_under_a_typed_stamp_and_footer():
    scan = under_type(photo("The mooring costs 640 euros a year.", size=(810, 1050)), STAMP)
    text = text_of(scan, "a.pdf")
    assert "The mooring costs 640 euros a year." in text and "Signed electronically" in text


def test_a_stamped_scan_that_is_not_read_is_named():
    scan = under_type(photo("The mooring costs 640 euros a year.").filter(ImageFilter.BLUR), STAMP)
    content = read(scan, "a.pdf", ReadingJob(most_scanned=0))
    assert content.unread == (1,) and "Signed electronically" in content.sections[0].text


def test_typed_text_over_a_picture_with_none_stays_exact():
    content = read(under_type(Image.new("RGB", (60, 80), "lightblue"), STAMP), "a.pdf")
    assert ({section.place for section in content.sections}, content.unread) == ({"page 1"}, ())


@pytest.mark.parametrize("colours", [("white", "white"), ("black", "black"), ("white", "black")])
def test_text_on_a_transparent_picture_is_read_whatever_its_colour(colours):
    picture, lines = Image.new("RGBA", (600, 200)), ["The gate code is 4821.", "Ring twice."]
    for row, (line, colour) in enumerate(zip(lines, colours, strict=True)):
        ImageDraw.Draw(picture).text((40, 40 + 70 * row), line, colour, ImageFont.load_default(30))
    assert text_of(saved_as("PNG", picture), "a.png").split() == " ".join(lines).split()


def test_a_space_that_ocr_drops_is_put_back_where_the_picture_has_one(monkeypatch):
    engine, line = ocr.engine(), "After more than 72 hours use the code guest2024 in room B12."

    def careless(*given, **options):
        found = engine(*given, **options)
        found.txts = [text.replace("than 72 hours", "than72hours") for text in found.txts]
        return found

    monkeypatch.setattr(ocr, "engine", lambda: careless)
    assert text_of(saved_as("PNG", photo(line, size=(1000, 300))), "a.png") == line


@pytest.mark.parametrize("size", [(60_000, 40), (40, 60_000)])
def test_a_sliver_of_a_picture_is_refused_before_it_is_read(size, monkeypatch):
    monkeypatch.delattr(ocr, "engine")
    with pytest.raises(ValueError, match=r"a\.png: .*at most 100 times as long"):
        read(saved_as("PNG", Image.new("1", size)), "a.png")


SONG = (
    "/Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<< /Subtype /CIDFontType0 "
    "/BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>]"
)
RULE = "会员借用皮划艇之前应当在值班室登记姓名和预计返回时间并领取救生衣，" * 4 + "逾期未归的由值班员负责联系。"


def chinese(lines, *, left=72, top=700, leading=14, spacing=0):
    return [
        f"BT /F 10 Tf {spacing} Tc {left} {top - leading * row} Td <{line.encode('utf-16-be').hex()}> Tj ET"
        for row, line in enumerate(lines)
    ]


LINES = textwrap.wrap(RULE, 20)
SETTINGS = {
    "wide leading": [chinese(LINES, leading=30)],
    "spread": [chinese(LINES, spacing=2)],
    "two columns": [chinese(LINES[:4]) + chinese(LINES[4:], left=320)],
    "two pages": [
        chinese(part) + chinese([f"— {number} —"], left=290, top=100)
        for number, part in enumerate((LINES[:4], LINES[4:]), 1)
    ],
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_chinese_paragraph_is_one_passage_with_no_break_in_it(setting):
    sections = read(pdf(*SETTINGS[setting], font=SONG).encode(), "a.pdf").sections
    assert [chunk.body for chunk in split(sections)] == [RULE]


@pytest.mark.parametrize("first", [1, 17])
@pytest.mark.parametrize(
    "footer", ["- {} -", "第 {} 页 共 40 页", "第{}页/共40页", "会员手册 | {}", "Handbook, page {} of 40"]
)
def test_no_page_number_gets_into_a_passage(footer, first):
    bodies = [chinese([f"{name}的柜子在东侧。", "钥匙在值班室。", "用后请归还。"]) for name in ("教练", "会员", "访客")]
    numbered = [chinese([footer.format(number)], top=40) + body for number, body in enumerate(bodies, first)]
    assert not re.search(r"\d", text_of(pdf(*numbered, font=SONG).encode(), "a.pdf"))


def test_numbers_that_only_rise_with_the_pages_stay():
    invoices = [typed([f"Pay {number}5 euros."]) + typed([f"Invoice 104{number}"], top=40) for number in (1, 2, 3)]
    assert re.findall(r"Invoice (\d+)", text_of(pdf(*invoices).encode(), "a.pdf")) == ["1041", "1042", "1043"]
