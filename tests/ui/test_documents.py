import re

import pytest
from playwright.sync_api import expect

from knowledge.reading import MAX_BYTES
from tests.support.files import photo, saved_as

NOTES = (
    "<h1>Boathouse notes</h1><p>Members may borrow a canoe for up to three hours. "
    "The code for the boathouse padlock is 4821. Paddles hang on the wall by the door.</p>"
)
QUESTION = "What is the code for the boathouse padlock?"


def cell(documents, text):
    return documents.locator("#library").get_by_text(text, exact=True).last


def test_an_uploaded_pdf_is_cited_and_can_be_removed(person):
    printer = person.context.new_page()
    printer.set_content(NOTES)
    pdf = printer.pdf()
    printer.close()
    documents = person.open("documents")
    person.upload("#add", "Boathouse 笔记.PDF", pdf)
    row = cell(documents, "Boathouse 笔记.PDF")
    expect(row).to_be_visible()

    person.open("chat")
    turn = person.ask(QUESTION)
    expect(turn.locator("blockquote").first).to_contain_text("4821")
    source = turn.locator(".source").first
    expect(source.locator("p")).to_be_hidden()
    turn.get_by_role("button", name="1", exact=True).click()
    expect(source).to_contain_text("Boathouse 笔记.PDF")
    expect(source.locator("mark", has_text="padlock is 4821")).to_be_visible()

    person.open("documents")
    row.click()
    expect(documents.get_by_label("File", exact=True)).to_have_value("Boathouse 笔记.PDF")
    documents.locator("#remove").click()
    documents.get_by_role("button", name="Sure?").click()
    expect(row).to_have_count(0)
    person.open("chat")
    expect(person.ask(QUESTION)).not_to_contain_text("4821")


def test_a_message_waits_for_its_attachment_and_a_refused_file_spoils_no_other(person, tmp_path):
    files = {"empty.txt": "", "hive.md": "# Bees\n\nThe hive on the roof is inspected every second Thursday."}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    person.choose_files("#attach", [tmp_path / name for name in ("huge.txt", *files)])
    turn = person.ask("Summarise this")
    expect(turn).to_contain_text("every second Thursday")
    expect(turn).to_contain_text("empty.txt could not be added")
    expect(person.page.locator("#attached .sending")).to_contain_text(["limit of 50 MB", "the file is empty"])
    person.press("New chat")
    expect(person.page.locator("#attached .sending")).to_have_count(0)


@pytest.mark.parametrize("kind", ["drop", "paste"])
def test_a_file_is_dropped_or_pasted_into_the_chat(visit, public_app, kind):
    script = """(element, kind) => {
      const data = new DataTransfer();
      data.items.add(new File(["Hoes."], "tools.txt"));
      const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      element.dispatchEvent(new (kind == "drop" ? DragEvent : ClipboardEvent)(kind, options));
    }"""
    person = visit(public_app).arrive()
    (person.box if kind == "paste" else person.page.locator("#welcome")).evaluate(script, kind)
    expect(person.page.locator("#attached")).to_contain_text(re.compile("tools.txt.*Added", re.S))


def test_a_conversation_stays_pinned_to_a_collection_across_a_reload(visit, public_app):
    person = visit(public_app)
    documents, pin = person.open("documents"), person.page.locator("#pin input")
    documents.locator("#into input").fill("<b>shed</b>")
    documents.locator("#into input").press("Enter")
    for name, code in (("shed.txt", 1150), ("boat.txt", 4821)):
        person.upload("#add", name, f"The code for the padlock is {code}.")
        cell(documents, name).click()
    collection = documents.get_by_label("Collection", exact=True)
    expect(documents.get_by_label("File", exact=True)).to_have_value("boat.txt")
    collection.fill("boats")
    collection.press("Enter")
    person.press("Move")
    expect(cell(documents, "boats")).to_be_visible()
    person.open("chat")
    person.pick("#pin", "boats")
    person.page.reload()
    expect(pin).to_have_value("📁 boats")
    turn = person.ask("What is the code for the padlock?")
    expect(turn).to_contain_text("4821")
    expect(turn).not_to_contain_text("1150")

    person.page.get_by_role("button", name="New chat").click()
    expect(pin).to_have_value("All documents")
    person.pick("#pin", "<b>shed</b>")
    expect(person.ask("What is the code for the padlock?").locator(".source")).to_contain_text(["shed.txt"])


def test_a_scan_is_answered_from_and_its_citation_opens_the_marked_page(visit, public_app):
    person = visit(public_app)
    scan = saved_as("PDF", photo("Visitors ring twice."), photo("Bins go out on Friday.", "The gate code is 7702."))
    person.upload("#attach", "yard.pdf", scan)
    expect(person.page.locator("#attached")).to_contain_text("Reading page")
    person.page.reload()
    expect(person.page.locator("#attached")).to_contain_text("yard.pdf")
    turn = person.ask("What is the gate code?")
    expect(turn).to_contain_text("7702")
    expect(turn).to_contain_text("read from a picture")
    turn.get_by_role("button", name="1", exact=True).first.click()
    expect(turn.get_by_alt_text("Page 2 of yard.pdf")).to_be_visible()
    expect(turn.locator(".marked").first).to_be_in_viewport()


def test_a_name_in_use_is_asked_about_and_the_cross_takes_a_file_back(visit, public_app):
    person = visit(public_app)
    documents = person.open("documents")
    names = documents.locator("#library [data-row][data-col='0']", has_text="shed")
    person.upload("#add", "shed.txt", "The code is 1150.")
    for text, choice, count in (("The code is 2260.", "Replace", 1), ("The code is 3370.", "Keep both", 2)):
        expect(documents.locator("#added .sending").last).to_contain_text("Added")
        person.upload("#add", "shed.txt", text)
        documents.get_by_role("button", name=choice).click()
        expect(documents.locator("#added .sending").last).to_contain_text("Added")
        expect(names).to_have_count(count)
    expect(documents.locator("#added .sending").last).to_contain_text("another version of shed.txt")

    person.open("chat")
    for name, content, sign in (
        ("shed.md", "Hoes.", "Added"),
        ("shed.pdf", saved_as("PDF", *[photo("Hoes")] * 25), "page"),
    ):
        person.upload("#attach", name, content)
        expect(person.page.locator("#attached")).to_contain_text(sign)
        person.page.locator("#attached").get_by_role("button", name="Remove").click()
    person.upload("#attach", "last.txt", "Rakes.")
    expect(person.page.locator("#attached")).to_contain_text("Added")
    expect(person.open("documents").locator("#library")).to_contain_text("last.txt")
    expect(names).to_have_count(2)


def test_an_attachment_replaces_its_namesake_only_once_it_is_sent(visit, public_app):
    person = visit(public_app)
    attached = person.page.locator("#attached")
    person.upload("#attach", "shed.txt", "The code for the padlock is 1150.")
    for is_removed, code in ((False, "1150"), (True, "1150"), (False, "2260")):
        if person.turns.count():
            person.upload("#attach", "shed.txt", "The code for the padlock is 2260.")
            person.press("Replace")
            expect(attached).to_contain_text("when you send")
        if is_removed:
            person.press("Remove", attached)
            expect(attached.locator(".sending")).to_have_count(0)
        expect(person.ask("What is the code for the padlock in shed.txt?")).to_contain_text(code)


def test_a_grouped_sum_is_drawn_and_its_rows_can_be_downloaded(visit, public_app):
    person = visit(public_app)
    documents = person.open("documents")
    person.upload("#add", "catch.csv", "Boat,Catch\nTern,5\n<b>Skua</b>,10\nTern,35\n")
    expect(cell(documents, "catch.csv")).to_be_visible()
    person.open("chat")
    turn = person.ask("total catch by boat")
    expect(turn.locator(".chart li")).to_contain_text(["Tern", "<b>Skua</b>"])
    longer, shorter = (bar.bounding_box()["width"] for bar in turn.locator(".chart i").all())
    assert round(longer / shorter) == 4
    assert '"Tern","40"' in person.download(turn.get_by_text("catch-rows.csv"))
