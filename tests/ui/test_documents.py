from playwright.sync_api import expect

from knowledge.reading import MAX_BYTES
from tests.support.files import photo, saved_as

NOTES = (
    "<h1>Boathouse notes</h1><p>Members may borrow a canoe for up to three hours. "
    "The code for the boathouse padlock is 4821. Paddles hang on the wall by the door.</p>"
)
QUESTION = "What is the code for the boathouse padlock?"


def test_an_uploaded_pdf_is_cited_and_can_be_removed(person):
    printer = person.context.new_page()
    printer.set_content(NOTES)
    pdf = printer.pdf()
    printer.close()
    documents = person.open("documents")
    person.upload("#add", "Boathouse 笔记.PDF", pdf)
    row = documents.get_by_role("row", name="Boathouse 笔记.PDF")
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
    row.get_by_role("button", name="Remove").click()
    row.get_by_text("Sure?").click()
    expect(row).to_have_count(0)
    person.open("chat")
    expect(person.ask(QUESTION)).not_to_contain_text("4821")


def test_a_message_waits_for_its_attachment_and_a_refused_file_spoils_no_other(person, tmp_path):
    files = {"empty.txt": "", "hive.md": "# Bees\n\nThe hive on the roof is inspected every second Thursday."}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    person.page.locator("#attach").set_input_files([tmp_path / name for name in ("huge.txt", *files)])
    turn = person.ask("Summarise this")
    expect(turn).to_contain_text("every second Thursday")
    expect(turn).to_contain_text("empty.txt could not be added")
    expect(person.page.locator("#attached li")).to_contain_text(["limit of 50 MB", "the file is empty"])


def test_a_conversation_stays_pinned_to_a_collection_across_a_reload(visit, public_app):
    person = visit(public_app)
    documents, pin = person.open("documents"), person.page.locator("#pin")
    documents.locator("#into").fill("<b>shed</b>")
    person.upload("#add", "shed.txt", "The code for the padlock is 1150.")
    person.upload("#add", "boat.txt", "The code for the padlock is 4821.")
    collection = documents.get_by_label("Collection: boat.txt")
    collection.fill("boats")
    collection.press("Enter")
    person.open("chat")
    pin.select_option("boats")
    person.page.reload()
    expect(pin).to_have_value("boats")
    turn = person.ask("What is the code for the padlock?")
    expect(turn).to_contain_text("4821")
    expect(turn).not_to_contain_text("1150")

    person.page.get_by_role("button", name="New chat").click()
    expect(pin).to_have_value("")
    pin.select_option("<b>shed</b>")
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
    documents, names = person.open("documents"), person.page.locator("#pin option", has_text="shed")
    person.upload("#add", "shed.txt", "The code is 1150.")
    for text, choice, count in (("The code is 2260.", "Replace", 1), ("The code is 3370.", "Keep both", 2)):
        expect(documents.locator("#added li").last).to_contain_text("Added")
        person.upload("#add", "shed.txt", text)
        documents.get_by_role("button", name=choice).click()
        expect(documents.locator("#added li").last).to_contain_text("Added")
        expect(names).to_have_count(count)
    expect(documents.locator("#added li").last).to_contain_text("another version of shed.txt")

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
    expect(names).to_have_count(2)


def test_a_grouped_sum_is_drawn_and_its_rows_can_be_downloaded(visit, public_app):
    person = visit(public_app)
    documents = person.open("documents")
    person.upload("#add", "catch.csv", "Boat,Catch\nTern,5\n<b>Skua</b>,10\nTern,35\n")
    expect(documents.get_by_label("Collection: catch.csv")).to_be_visible()
    person.open("chat")
    turn = person.ask("total catch by boat")
    expect(turn.locator(".chart li")).to_contain_text(["Tern", "<b>Skua</b>"])
    longer, shorter = (bar.bounding_box()["width"] for bar in turn.locator(".chart i").all())
    assert round(longer / shorter) == 4
    assert '"Tern","40"' in person.download(turn.get_by_text("catch-rows.csv"))
