import subprocess
import sys
from pathlib import Path

import pytest

from agent.language import places


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("birmingham", "Birmingham, England, United Kingdom"),
        ("Birmingham AL", "Birmingham, Alabama, United States"),
        ("Córdoba, Spain", "Córdoba, Andalusia, Spain"),
        ("NYC", "New York, United States"),
        ("Bombay", "Mumbai, Maharashtra, India"),
        ("Easter Island", "Easter Island, Chile"),
        ("英国伦敦", "London, England, United Kingdom"),
        ("舊金山", "San Francisco, California, United States"),
        ("拉各斯", "Lagos, Nigeria"),
        ("卢克索", "Luxor, Egypt"),
    ],
)
def test_a_name_means_its_largest_place_unless_a_region_settles_it(name, label):
    assert places.find(name).label("en") == label


def test_all_of_mainland_china_keeps_beijing_time():
    assert {places.find(name).zone for name in ("Kashgar", "乌鲁木齐", "新疆")} == {"Asia/Shanghai"}


def test_ordinary_words_in_a_text_are_not_taken_for_towns():
    found = places.mentions("a nice day to walk the pets in Nice, says the drug label")
    assert [mention.place.english for mention in found] == ["Nice"]


async def test_every_country_and_large_city_can_be_asked_about_in_both_languages(talk_in):
    known = {place for named in places.prepare().index.values() for place in named}
    misread = []
    for place in (place for place in known if place.kind == "country" or place.population > 1_000_000):
        for name, form in ((place.english, "what time is it in {}"), (place.chinese, "{}现在几点")):
            if name and [result.values[0].value for result in await talk_in().say(form.format(name))] != [
                places.find(name).label("en")
            ]:
                misread.append(name)
    assert misread == []


def test_the_data_is_not_loaded_until_a_place_is_asked_about():
    program = "import agent; agent.tools.time.tool(); assert not agent.language.places.is_ready()"
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == 0
