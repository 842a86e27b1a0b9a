import textwrap
import zipfile
from datetime import date, datetime

import pptx
import pytest
from pptx.util import Inches

from knowledge import reading
from knowledge.ingest.files import SourceFile
from knowledge.reading import Section, read
from tests.support.files import pdf, typed, workbook

PROSE = (
    "The gate at the north end of the yard is locked every evening at seven, and the key hangs in the "
    "front office. Visitors who arrive later should ring the bell twice and wait by the lamp."
)
CHINESE = (
    "出差结束后三十天内须提交报销单，逾期须由部门经理书面说明原因。一线城市住宿每晚不超过五百元，其他城市不超过三百元。"
)


@pytest.fixture
def saved(tmp_path):
    """Reads the content as an upload is read: from a path that says nothing of its format."""

    def saved(name, content):
        path = tmp_path / "upload"
        if hasattr(content, "save"):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path.read_bytes(), name).sections

    return saved


def paragraphs(sections):
    return [paragraph for section in sections for paragraph in section.text.split("\n\n")]


def test_plain_text_stays_as_written(saved):
    text = "# 2*3*4 is  <b>24</b> &amp; [more](x)\n\nAnna Berg\n12 Mill Lane\nLeeds"
    assert saved("My Notes.TXT", text) == [Section(text)]


@pytest.mark.parametrize(("text", "width"), [(PROSE, 60), (PROSE, 79), (CHINESE, 22)])
@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_wrapped_lines_are_joined_again(saved, name, text, width):
    assert saved(name, "\r\n".join(textwrap.wrap(text, width))) == [Section(text)]


def test_lines_of_a_log_are_not_joined(saved):
    log = "\n".join(f"2026-03-0{day} 09:00 the backup of the file server finished" for day in range(1, 5))
    assert saved("log.txt", log) == [Section(log)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("门禁密码是4821。", "gbk"),
        ("会议室", "gbk"),
        ("张堃——负责三楼的会议室，电话是4821。", "gbk"),
        ("访客 WiFi 的密码: abc123", "gbk"),
        *(("Арендная плата вносится до пятого числа каждого месяца.", encoding) for encoding in ("cp1251", "koi8-r")),
        ("Nájemné se platí předem, vždy do pátého dne v měsíci.", "cp1250"),
        *(("家賃は毎月五日までに支払ってください。", encoding) for encoding in ("shift_jis", "euc_jp")),
        ("出差結束後三十天內須提交報銷單，其他城市不超過三百元。", "big5"),
        ("Renée works in Zürich, and José in São Paulo.", "cp1252"),
        ("It’s £40 – “cheap”.", "cp1252"),
        ("Привет! ±5° → ✓ 🙂", "utf-8"),
    ],
)
def test_text_is_read_however_it_was_saved(saved, text, encoding):
    assert saved("通知.txt", text.encode(encoding)) == [Section(text)]


def test_markdown_loses_its_marks_and_keeps_its_headings(saved):
    source = (
        "# Guide\n## Travel\nBook **early**, [here](http://example.org).![logo](http://example.org/a.png)\n\n"
        "1. Type `<code>` and <your name>\n2. 2*3*4\n\n| City | Rate |\n|--|--|\n| Oslo | 1,200 |\n\n"
        "## 报销\n**注意：**须附发票。\n"
    )
    travel = "Book early, here.\n\n1. Type <code> and <your name>\n\n2. 2*3*4\n\nCity: Oslo; Rate: 1,200"
    assert saved("a.md", source) == [Section(travel, "Guide › Travel"), Section("注意：须附发票。", "Guide › 报销")]


def test_a_web_page_gives_its_prose_alone(saved):
    page = """<nav>Home</nav><script>track()</script><h1>Rooms</h1><!-- draft --><p>The <a href="x">hall</a>
        is 10<sup>2</sup> m &amp; tall.<img alt="plan"><p>Second<table><tr><th>Floor<th>Room
        <tr><td rowspan=2>First<td>Elm<tr><td>Oak</table>"""
    text = "The hall is 10² m & tall.\n\nSecond\n\nFloor: First; Room: Elm\n\nFloor: First; Room: Oak"
    assert saved("a.html", page) == [Section(text, "Rooms")]


def test_a_word_document_keeps_headings_and_table_headers(tmp_path):
    def paragraph(text, style="Normal"):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    cells = [[f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row] for row in (("City", "Rate"), ("Oslo", "120"))]
    table = "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in cells)
    body = f"<w:body>{paragraph('Hotels', 'Heading1')}{paragraph(PROSE)}<w:tbl>{table}</w:tbl></w:body>"
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "a", "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}">{body}</w:document>')
    assert read((tmp_path / "a").read_bytes(), "a.docx").sections == [
        Section(f"{PROSE}\n\nCity: Oslo; Rate: 120", "Hotels")
    ]


def test_slides_keep_their_number_title_tables_and_notes(saved):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Plan for spring", "Costs"
    table = second.shapes.add_table(2, 2, 0, Inches(2), Inches(4), Inches(1)).table
    for cell, text in zip(table.iter_cells(), ["Item", "Price", "Tent", "90"], strict=True):
        cell.text = text
    second.notes_slide.notes_text_frame.text = "Ask for a discount."
    assert saved("a.pptx", deck) == [
        Section("Plan for spring", "Plan for spring", "slide 1"),
        Section("Item: Tent; Price: 90\n\nAsk for a discount.", "Costs", "slide 2"),
    ]


def test_a_sheet_reads_as_it_looks(saved):
    header = ["Team", "Day", "Share", "Sum"]
    rows = [["Spring"], [], header, ["Red", date(2026, 3, 1), 0.07, 0.1 + 0.2], [None, datetime(2026, 3, 2, 9, 30)]]
    book = workbook("Costs", rows)
    book.active["C4"].number_format = "0%"
    book.active["D4"].number_format = "[$€-407] 0.00"
    book.active.merge_cells("A4:A5")
    text = "Spring\n\nTeam: Red; Day: 2026-03-01; Share: 7%; Sum: € 0.30\n\nTeam: Red; Day: 2026-03-02 09:30"
    assert saved("a.xlsx", book) == [Section(text, place="sheet Costs")]


def test_a_second_table_on_a_sheet_has_its_own_header(saved):
    book = workbook("A", [["Item", "Price"], ["Tent", 90], [], ["Guide", "Days"], ["Ann", 3]])
    assert paragraphs(saved("a.xlsx", book)) == ["Item: Tent; Price: 90", "Guide: Ann; Days: 3"]


@pytest.mark.parametrize(
    "table",
    [
        "name;pay\nAnn;1.250,50\n",
        'name,pay\r\n\r\nAnn,"1.250,50"\r\n,\r\n',
        "name\tpay\nAnn\t1.250,50",
        "sep=;\nname; pay\nAnn; 1.250,50",
        "Pay, by name\n\nname;pay\nAnn;1.250,50",
    ],
)
def test_a_csv_row_carries_its_header_and_its_cells_as_written(saved, table):
    assert paragraphs(saved("Pay.CSV", table))[-1] == "name: Ann; pay: 1.250,50"


@pytest.mark.parametrize(
    ("second", "last"),
    [
        (",kg,($)", "item: flour; weight (kg): 25; price ($): 18.50"),
        (",n/a,-", "item: flour; weight: 25; price: 18.50"),
        ("salt,low,low", "item: flour; weight: 25; price: 18.50"),
    ],
)
def test_a_row_of_units_goes_with_the_header(saved, second, last):
    assert paragraphs(saved("stock.csv", f"item,weight,price\n{second}\nflour,25,18.50\n"))[-1] == last


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ('Item,Price\nPen,2\n"Ink,3\nPad,4\n', 3),
        ('Item,Price\nPen,2\nInk,"3', 3),
        ('Item,Price\n"Pen,2\nInk,3\n"Pad",4\nNib,5\n', 2),
        ('sep=;\nItem;Price\n"Pen,\nblue";2\n"Ink;3\n', 5),
        ('Item,Price\n"Pen,2\n' + "Ink,3\n" * 30_000, 2),
    ],
    ids=["middle", "last line", "before a quoted cell", "after a cell of two lines", "long"],
)
def test_a_quote_that_is_not_closed_is_refused_with_its_line(saved, table, line):
    with pytest.raises(ValueError, match=f"a.csv: .*line {line}, a quotation mark is not closed"):
        saved("a.csv", table)


def test_quotes_that_lose_nothing_are_no_fault(saved):
    table = 'Item,Price\n12" ruler,2\n"Rose" ink,3\n"Pad,\n\nruled",4\n"Nib" ,5'
    assert [row.rpartition(": ")[2] for row in paragraphs(saved("a.csv", table))] == ["2", "3", "4", "5"]


def test_a_saved_log_loses_its_colour_codes(saved):
    assert paragraphs(saved("log.txt", "\x1b[1;32mBackup done\x1b[0m")) == ["Backup done"]


def test_a_first_row_of_data_is_not_taken_for_a_header(saved):
    assert paragraphs(saved("a.csv", "Ann,12\nBob,14")) == ["Ann; 12", "Bob; 14"]


def test_a_pdf_keeps_its_pages_headings_and_paragraphs(saved):
    lines = textwrap.wrap(PROSE, 70)
    first = [*typed(["Gates"], top=730, size=16), *typed(lines), *typed(lines, top=650), *typed(["1"], top=40)]
    second = typed(["Each porter carries a lantern and a whis-", "tle after dark."])
    assert saved("a.pdf", pdf(first, [], second)) == [
        Section(f"{PROSE}\n\n{PROSE}", "Gates", "page 1"),
        Section("Each porter carries a lantern and a whistle after dark.", "Gates", "page 3"),
    ]


def test_a_header_on_every_page_of_a_pdf_is_read_once(saved):
    pages = [typed(["Yard rules"], top=760) + typed([rule]) for rule in ("Walk.", "Wait.", "Ring.")]
    assert paragraphs(saved("a.pdf", pdf(*pages))) == ["Yard rules", "Walk.", "Wait.", "Ring."]


def test_two_columns_of_a_pdf_are_read_one_after_the_other(saved):
    lines = textwrap.wrap(PROSE, 40)
    assert paragraphs(saved("a.pdf", pdf(typed(lines[:2]) + typed(lines[2:], left=320)))) == [PROSE]


@pytest.mark.parametrize("rules", [[], [f"{x} {y} 128 12 re S" for x in (70, 198) for y in (697, 685, 673)]])
def test_a_table_in_a_pdf_keeps_its_header(saved, rules):
    rows = zip(typed(["City", "Oslo", "New York"]), typed(["Rate", "120", "200"], left=200), strict=True)
    page = [*rules, *(cell for row in rows for cell in row)]
    assert paragraphs(saved("a.pdf", pdf(page))) == ["City: Oslo; Rate: 120", "City: New York; Rate: 200"]


LOCKED = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"
REFUSED = {
    "empty.txt": (b"", "empty"),
    "blank.md": (" \n\n---\n", "no text"),
    "old.doc": ("text", "not supported"),
    "picture.txt": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
    "black.pdf": (pdf(["0 0 612 792 re f"]), "no text"),
    "long.pdf": (pdf(*[[]] * 2001), "2,001 pages are past the limit of 2,000"),
    "cut.pdf": (pdf(typed([PROSE]))[:-200], "cut short"),
    "locked.pdf": (pdf(typed([PROSE]), trailer=LOCKED), "password"),
    "letters.pdf": (pdf(typed(list(PROSE[:55]))), "scraps"),
    "locked.xlsx": (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "password"),
    "cut.docx": (b"PK\x03\x04" + bytes(100), "cut short"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(saved, name):
    content, cause = REFUSED[name]
    with pytest.raises(ValueError, match=f"^{name}: .*{cause}"):
        saved(name, content)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(reading.MAX_BYTES + 1)
    with pytest.raises(ValueError, match=r"big\.txt: .*50 MB"):
        SourceFile.at(tmp_path / "big.txt", tmp_path)


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(reading, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ValueError, match=r"a\.xlsx: the file unpacks to more"):
        saved("a.xlsx", workbook("A", [["text"]]))


def test_restructured_text_keeps_headings_lists_and_commands_and_includes_no_file(saved, tmp_path):
    (tmp_path / "secret.txt").write_text("not for the index")
    source = f"""\
        Backups
        =======

        Restoring
        ---------

        See :ref:`the vault <vault>` and ``vault.toml``, then
        do this:

        #. Stop the app.
        #. Run it.

        .. code-block:: console

           $ vault restore

        .. include:: {tmp_path / "secret.txt"}

        .. A comment.
        """
    [section] = saved("backups.rst", textwrap.dedent(source))
    assert section.heading == "Backups › Restoring"
    assert paragraphs([section]) == [
        "See the vault and vault.toml, then do this:",
        "1. Stop the app.",
        "2. Run it.",
        "\t$ vault restore",
    ]
