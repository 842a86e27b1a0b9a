"""A file reads as a person sees it, in each format that can hold the kind."""

import io
import subprocess
import sys
from datetime import datetime

import numpy as np
import pptx
import pytest
from openpyxl.styles import Font
from PIL import Image, ImageDraw, ImageFont

from knowledge.quoting import pages
from knowledge.reading import ReadingJob, page_picture, read
from knowledge.reading.office.number_formats import shown
from tests.support.app import ROOT
from tests.support.files import docx, pdf, photo, saved_as, typed, workbook


def lines(name, content):
    if hasattr(content, "save"):
        content.save(saved := io.BytesIO())
        content = saved.getvalue()
    sections = read(content.encode() if isinstance(content, str) else content, name).sections
    return [paragraph for section in sections for paragraph in section.text.split("\n\n")]


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, level=None):
    numbered = "" if level is None else f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>'
    return f"<w:p><w:pPr>{numbered}</w:pPr>{''.join(runs)}</w:p>"


def slide(*texts, **attributes):
    """The attributes go on the second run."""
    deck = pptx.Presentation()
    own = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text in texts:
        own.add_run().text = text
    own.runs[1].font._rPr.attrib.update(attributes)
    return deck


def widget(fields, left, bottom):
    return f"<< /Subtype /Widget /Rect [{left} {bottom} {left + 14} {bottom + 14}] {fields} >>"


FEE = typed(["The fee is $60 $45."])
STRUCK = {
    "tag.html": "<p>The fee is <del>$60</del> $45.",
    "class.html": "<style>.was { text-decoration: line-through }</style><p>The fee is <b class=was>$60</b> $45.",
    "tildes.md": "The fee is ~~$60~~ $45.",
    "tag.md": "The fee is <s>$60</s> $45.",
    "letters.txt": "The fee is $\u03366\u03360\u0336 $45.",
    "struck.docx": docx(
        paragraph(run("The fee is "), run("$60 ", "<w:dstrike/>"), run("$45.", '<w:strike w:val="0"/>'))
    ),
    "tracked.docx": docx(paragraph(run("The fee is "), f"<w:del>{run('$60')}</w:del><w:ins>{run('$45.')}</w:ins>")),
    "struck.pptx": slide("The fee is ", "$60 ", "$45.", strike="sngStrike"),
    "line.pdf": pdf([*FEE, "118 703 m 136 703 l S"]),
    "note.pdf": pdf(FEE, annotations="<< /Subtype /StrikeOut /Rect [118 698 136 708] >>"),
    "underlined.pdf": pdf([*typed(["The fee is $45."]), "72 698.5 m 140 698.5 l S"]),
    "within.pdf": pdf([*typed(["The fee is $600000045."]), "124 703 m 162.5 703 l S"]),
    "twice.pdf": pdf([*typed(["The fee is $45."]), *typed(["The fee is $45."], left=72.4)]),
}


@pytest.mark.parametrize("name", STRUCK)
def test_only_what_is_in_force_is_read(name):
    assert lines(name, STRUCK[name]) == ["The fee is $45."]


def test_a_struck_cell_is_left_out():
    book = workbook("A", [["Item", "Price", "Offer"], ["Tent", 60, 45]])
    book.active["B2"].font = Font(strike=True)
    assert lines("a.xlsx", book) == ["Item: Tent; Offer: 45"]


def old_box(state):
    return (
        f'<w:r><w:fldChar><w:ffData><w:checkBox><w:default w:val="{state}"/></w:checkBox></w:ffData></w:fldChar></w:r>'
    )


CHOICES = typed(["Towels"], left=92) + typed(["Linen"], left=92, top=670)
BOXES = {
    "a.html": "<ul><li><input type=checkbox>Towels<li><label><input type=radio checked> Linen</label></ul>",
    "a.md": "- [ ] Towels\n- [x] Linen",
    "field.docx": docx(paragraph(old_box(0), run("Towels")) + paragraph(old_box(1), run("Linen"))),
    "symbol.docx": docx(
        "".join(
            paragraph(f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>', run(f" {text}"))
            for code, text in (("F0A8", "Towels"), ("F0FE", "Linen"))
        )
    ),
    "form.pdf": pdf(CHOICES, annotations=widget("/FT /Btn /AS /Off", 72, 696) + widget("/FT /Btn /AS /On", 72, 666)),
    "drawn.pdf": pdf([*CHOICES, "76 699 9 9 re S", "76 669 9 9 re S", "77 673 m 80 670 l 84 677 l S"]),
}


@pytest.mark.parametrize("name", BOXES)
def test_a_box_shows_whether_it_is_ticked(name):
    assert lines(name, BOXES[name]) == ["☐ Towels", "☒ Linen"]


@pytest.mark.parametrize("is_flattened", [False, True])
def test_a_forms_values_stand_beside_their_labels(is_flattened):
    labels = typed(["Berth:"]) + typed(["Owner:"], top=660)
    fields = widget("/FT /Tx /V (Ida Roos)", 200, 656) + widget("/FT /Tx /V (B-12)", 200, 696)
    drawn = typed(["B-12"], left=200) + typed(["Ida Roos"], left=200, top=660)
    form = pdf(labels + drawn) if is_flattened else pdf(labels, annotations=fields)
    assert lines("a.pdf", form) == ["Berth: B-12", "Owner: Ida Roos"]


def test_clauses_have_the_numbers_that_word_gives_them():
    formats = [("chineseCounting", "第%1条"), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/>'
        + "<w:isLgl/>" * (at == 1)
        + "</w:lvl>"
        for at, (format, text) in enumerate(formats)
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    body = "".join(paragraph(run("Text"), level=level) for level in (0, 1, 0, 1, 1, 2, 2))
    numbers = [line.split()[0] for line in lines("a.docx", docx(body, numbering=numbering))]
    assert numbers == ["第一条", "1.1", "第二条", "2.1", "2.2", "(i)", "(ii)"]


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        (
            "a.html",
            "<ol start=3 type=a><li>One<li><p>Two<ul><li>Inner</ul><li value=9>Nine</ol>",
            "c. One|d. Two|• Inner|i. Nine",
        ),
        ("a.md", "1. One\n1. Two", "1. One|2. Two"),
        ("a.md", "1. One\n    1. Inner\n2. Two", "1. One|  1. Inner|2. Two"),
        ("a.md", "-\xa0[x]\xa0Linen", "☒ Linen"),
        ("a.html", "<ol><li>One<ol><li>Inner</ol><li>Two</ol>", "1. One|  1. Inner|2. Two"),
        (
            "a.html",
            "<style>ol { counter-reset: c } li:before { counter-increment: c; content: counters(c, '.') ' ' }</style>"
            "<ol><li>One<li>Two<ol><li>Cats<li><p>Dogs</ol><li>Three</ol>",
            "1 One|2 Two|2.1 Cats|2.2 Dogs|3 Three",
        ),
        (
            "a.html",
            "<style>h2 { counter-increment: a; counter-reset: b } p { counter-increment: b }"
            "p::before { content: counter(a, upper-roman) '.' counter(b) }</style><h2>A</h2><p>One<h2>B</h2><p>Two",
            "I.1 One|II.1 Two",
        ),
        ("a.csv", "Where,,Sums\nShop,City,Sales\nQuay,Oslo,4", "Where Shop: Quay; Where City: Oslo; Sums Sales: 4"),
        ("a.csv", "Shop,,Sales\nQuay,Oslo,n/a\nDock,Bodø,4", "Shop: Quay; Oslo; Sales: n/a|Shop: Dock; Bodø; Sales: 4"),
        ("a.rst", "(a) One\n(b) Two", "(a) One|(b) Two"),
        ("a.html", "<p>Mix <math><mfrac><mn>2</mn><mn>3</mn></mfrac></math> of it", "Mix 2/3 of it"),
        ("a.html", "<div><font size=2>word " * 700 + "<p>The end", "word|" * 700 + "The end"),
        ("a.txt", "⻝堂在⼆楼", "食堂在二楼"),
        ("a.csv", "Bolts,12,12,0\nNuts,5,5,5", "Bolts; 12; 12; 0|Nuts; 5; 5; 5"),
        (
            "a.csv",
            "Shop,2025,,2026,\n,In,Out,In,Out\nQuay,1,1,3,4",
            "Shop: Quay; 2025 In: 1; 2025 Out: 1; 2026 In: 3; 2026 Out: 4",
        ),
        ("a.csv", "Owner,Ida Roos\nCity,Bergen\nBerth,B-12", "Owner: Ida Roos|City: Bergen|Berth: B-12"),
        ("a.csv", "Name,Ida,Per\nCity,Bergen,Oslo", "Name: Ida; City: Bergen|Name: Per; City: Oslo"),
        ("a.csv", "Name,City\nIda,Bergen", "Name: Ida; City: Bergen"),
        (
            "a.html",
            "<table><tr><th>Day<th>Early<th>Late<tr><td>Mon<td colspan=2>Ida<tr><td colspan=3>Closed in May</table>",
            "Day: Mon; Early: Ida; Late: Ida|Closed in May",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_lists_equations_and_tables_read_as_they_look(name, content, wanted):
    assert lines(name, content) == wanted.split("|")


def test_a_word_documents_boxes_equations_and_footer_are_read():
    half = (
        "<m:oMath><m:f><m:num><m:r><m:t>a+1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    )
    box = f"<w:r><w:pict><w:txbxContent>{paragraph(run('Keep dry'))}</w:txbxContent></w:pict></w:r>"
    footer = paragraph(run("Valid until May")) + paragraph(run("Page 1 of 2"))
    content = docx(paragraph(run("Use "), half, box), footer=footer)
    assert lines("a.docx", content) == ["Use (a+1)/2", "Keep dry", "Valid until May"]


@pytest.mark.parametrize(
    ("number", "format", "text"),
    [
        (1299.5, "[$CHF-807] #,##0.00", "CHF 1,299.50"),
        (15, '0" kg"', "15 kg"),
        (1.5625, "[h]:mm", "37:30"),
        (-4, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "$(4)"),
        (-4, "0.0;[Red]0.0", "-4.0"),
        (0.1234, "0.0%", "12.3%"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (42, "00000", "00042"),
        (5551234, "000-0000", "555-1234"),
        (1.75, "# ?/?", "1 3/4"),
        (46082, "d-mmm-yy", "2026-03-01"),
    ],
)
def test_a_number_reads_as_its_format_shows_it(number, format, text):
    assert shown(number, format, datetime(1899, 12, 30)) == text


def test_a_cell_in_the_last_column_costs_what_any_cell_does():
    book = workbook("A", [{"A": "Item", "XFD": "Price"}, *({"A": f"Tent {n}", "XFD": n} for n in range(3000))])
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue(), "a.xlsx").tables[0].rows[-1] == ["Tent 2999", "2999"]


@pytest.mark.parametrize("second", [[["Ida", "Oslo"]], [["Name", "City"], ["Ida", "Oslo"]]])
def test_a_table_keeps_its_header_on_the_next_page(second):
    def page(rows):
        columns = (typed([row[at] for row in rows], left=72 + 120 * at) for at in range(2))
        return [cell for row in zip(*columns, strict=True) for cell in row]

    content = pdf(page([["Name", "City"], ["Per", "Bergen"]]), page(second))
    assert lines("a.pdf", content) == ["Name: Per; City: Bergen", "Name: Ida; City: Oslo"]


def test_a_photo_is_read_the_right_way_up_and_marked():
    exif = Image.Exif()
    exif[0x0112] = 6  # as a phone that was held upright saves it
    [section] = read(
        saved_as("JPEG", photo("The gate code is 4821.").rotate(90, expand=True), exif=exif), "a.jpg"
    ).sections
    assert (section.text, section.place) == ("The gate code is 4821.", "page 1 (OCR)")


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_scan_that_is_not_upright_is_read_in_order_and_shown_upright(angle):
    upright = photo("The gate code is 4821.", "Ring twice.")
    content = read(scan := saved_as("PNG", upright.rotate(angle, expand=True)), "a.png")
    layouts = pages.packed(content.layouts)
    [(left, top, *_)] = pages.marks(layouts, 1, ["The gate code is 4821."])
    assert " ".join(content.sections[0].text.split()) == "The gate code is 4821. Ring twice."
    assert max(left, top) < 0.2
    assert page_picture(scan, "a.png", 1, pages.turns(layouts, 1)) == saved_as("JPEG", upright, quality=80)


def test_what_is_struck_out_in_a_scan_is_shown_as_left_out():
    picture, font = photo("The fee is sixty pounds forty pounds."), ImageFont.load_default(30)
    left, right = (40 + font.getlength(text) for text in ("The fee is ", "The fee is sixty pounds"))
    ImageDraw.Draw(picture).line((left, 71, right, 71), "black", 2)
    assert lines("a.png", saved_as("PNG", picture)) == ["The fee is […] forty pounds."]


def test_a_scan_in_sixteen_bits_reads_as_one_in_eight():
    shades = np.asarray(photo("The gate code is 4821.").convert("L"), np.uint16) * 200 + 9000
    assert lines("a.png", saved_as("PNG", Image.fromarray(shades))) == ["The gate code is 4821."]


def test_a_strike_is_seen_whatever_the_font_says_of_its_descent():
    font = f"/BaseFont /Plain /FontDescriptor << /Descent 0 >> /FirstChar 0 /Widths [{'500 ' * 128}]"
    content = pdf([*FEE, "127 702.7 m 142 702.7 l S"], font=font)
    assert lines("a.pdf", content) == ["The fee is $45."]


def test_a_title_on_two_lines_is_one_heading():
    title = [*typed(["Rules of the"], top=740, size=20), *typed(["Boat Club"], left=90, top=716, size=20)]
    [section] = read(
        pdf([*title, *typed(["Members row at their own risk, at all times."], top=680)]).encode(), "a.pdf"
    ).sections
    assert section.heading == "Rules of the Boat Club"


def test_a_scanned_page_that_cannot_be_read_is_named():
    turned = []
    scan = saved_as("PDF", photo("The gate code is 4821."), photo())
    content = read(scan, "a.pdf", ReadingJob(turned=lambda *counts: turned.append(counts)))
    assert ("4821" in content.sections[0].text, content.unread, turned[-2:]) == (True, (2,), [(1, 2), (2, 2)])
    with pytest.raises(ValueError, match=r"a\.pdf: .*limit of 1 scanned"):
        read(scan, "a.pdf", ReadingJob(most_scanned=1))


def test_a_picture_past_the_limit_is_refused():
    with pytest.raises(ValueError, match=r"a\.png: .*64 megapixels"):
        read(saved_as("PNG", Image.new("1", (9000, 9000))), "a.png")


def test_a_typed_file_never_loads_ocr():
    program = "import sys; from knowledge.reading import read; read(sys.stdin.buffer.read(), 'a.pdf')\n"
    program += "sys.exit('rapidocr' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], input=pdf(FEE, []).encode(), cwd=ROOT, check=True)
