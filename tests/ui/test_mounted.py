from playwright.sync_api import expect

from tests.support.app import ROOT, App


def test_the_page_and_the_endpoints_work_inside_another_app(visit, tmp_path):
    app = App(tmp_path, script=ROOT / "examples" / "mounted_in_fastapi.py", PYTHONPATH=str(ROOT))
    app.environment["PORT"], host = str(app.port), app.url
    app.url += "/assistant/"
    with app:
        person = visit(app)
        expect(person.ask("what is 17*23?")).to_contain_text("391")
        assert "42" in person.context.request.get(f"{host}/answer?message=6*7").json()["answer"]
        app.url = app.url.rstrip("/")
        assert app.ask("2^8")["results"][0]["value"] == "256"
        app.kill()
