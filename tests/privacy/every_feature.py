"""Uses each feature of the real app, and prints the ports of the servers that it named. test_offline.py watches it."""

import json
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from agent import Assistant, Settings
from agent.routes.route import Route
from tests.support import files
from tests.support.app import App
from tests.support.shop import HOURS, PARAPHRASE
from tests.support.travel import HOTEL, TravelDesk
from tests.support.weather import WeatherService

MESSAGES = {
    "calculator": "what is 17*23?",
    "time": "what time is it in Tokyo?",
    "weather": "weather in Paris tomorrow",
    "meeting": "schedule a meeting with Ada tomorrow at 3pm",
    "translate": "translate 'good morning' into Chinese",
    "rag": "when does the ferry leave?",
    "table": "total pay in pay.csv",
    "llm": "tell me a joke",
    HOURS["name"]: PARAPHRASE,
}


def documents(folder):
    contents = {
        "photo.png": files.saved_as("PNG", files.photo("The ferry leaves at noon.")),
        "letter.pdf": files.pdf(files.typed(["The harbour closes at dusk."])).encode(),
        "note.docx": files.docx("<w:p><w:r><w:t>The crew rests on Sunday.</w:t></w:r></w:p>"),
        "page.html": b"<h1>Tides</h1><p>High water is at six.</p>",
        "rules.md": "渡轮每天中午出发。".encode(),
        "pay.csv": b"name,pay\nann,7\nbob,8\n",
    }
    folder.mkdir()
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    files.workbook("Stock", [["item", "count"], ["rope", 3]]).save(folder / "stock.xlsx")
    return sorted(folder.iterdir())


def use_from_python(settings, folder, embedded_model):
    with Assistant(settings) as assistant:
        for path in documents(folder / "files"):
            assert assistant.knowledge.add(path).passages, path
        assistant.routes.save("local", [], [Route(**HOURS)])
        for tool, message in MESSAGES.items():
            assistant.route(message)
            turn = assistant.ask(message, tool=tool, conversation=tool)
            assert turn.results[0].ok, turn.answer
        assistant.correct(turn.id, "llm")
        assert assistant.knowledge.search("渡轮什么时候出发？")
        assert "Booked" in assistant.confirm(assistant.ask(HOTEL).id).answer
        assistant.knowledge.remove("photo.png")
    with Assistant(Settings(model=embedded_model)) as assistant:
        assert assistant.ask("What is the capital of France? Say one word.", tool="llm").results[0].ok


def main(folder, embedded_model):
    with WeatherService() as weather, TravelDesk(folder) as desk:
        urls = {"weather_url": weather.url, "geocoding_url": weather.url}
        use_from_python(desk.settings(**urls), folder, embedded_model)
        own = {"SWITCHBOARD_WEATHER_URL": weather.url, "SWITCHBOARD_CACHE_DIR": str(Settings().cache_dir)}
        with App(folder, **desk.environment, **own) as app:
            assert httpx.get(app.url, timeout=60).is_success
            assert app.ask("when does the harbour close?")["results"][0]["ok"]
    print(json.dumps([urlsplit(url).port for url in (weather.url, desk.model.url, app.url)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
