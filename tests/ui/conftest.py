"""Two apps serve all these tests: one on a person's own machine, and one as on a Space, with the travel desk."""

import pytest

from tests.support.app import App
from tests.support.travel import TravelDesk
from tests.support.weather import WeatherService
from tests.ui.browser import CHROMIUM, Person, chromium


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    with (
        WeatherService() as weather,
        App(tmp_path_factory.mktemp("local"), SWITCHBOARD_WEATHER_URL=weather.url) as app,
    ):
        yield app
        app.kill()  # Quicker than unloading the models.


@pytest.fixture(scope="package")
def desk(tmp_path_factory):
    with TravelDesk(tmp_path_factory.mktemp("desk")) as desk:
        yield desk


@pytest.fixture(scope="package")
def public_app(tmp_path_factory, desk):
    space = {"SYSTEM": "spaces", "SPACE_ID": "someone/switchboard"}
    folder = tmp_path_factory.mktemp("public")
    with App(folder, GRADIO_TEMP_DIR=str(folder / "gradio"), **space, **desk.environment) as app:
        yield app
        app.kill()  # Quicker than unloading the models.


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens an app's page in a new browser profile. No test may see a script fail or another host asked."""
    people = []

    def visit(app, **options):
        people.append(Person(browser, app.url, **options))
        return people[-1]

    yield visit
    for person in people:
        person.context.close()
    assert [fault for person in people for fault in person.faults] == []


@pytest.fixture
def person(visit, app):
    return visit(app)
