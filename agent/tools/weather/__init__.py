"""Forecasts from Open-Meteo."""

from functools import partial
from pathlib import Path

from agent import decorator
from agent.contract import Tool, examples_in
from agent.settings import Settings
from agent.tools.weather.answering import answer, parse
from agent.tools.weather.pieces import cut
from agent.tools.weather.service import OpenMeteo


def tool(settings: Settings) -> Tool:
    key = settings.weather_key.get_secret_value().strip() if settings.weather_key else ""
    service = OpenMeteo(settings.weather_url, settings.geocoding_url, key)
    return decorator.tool(
        partial(answer, service),
        name="weather",
        description="The weather now or in the next 16 days, anywhere: rain, snow, temperature, wind, what to wear.",
        description_zh="各地现在或未来 16 天的天气：雨雪、气温、风力、穿什么。",
        icon="🌦️",
        replays=True,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={"en": "Do I need an umbrella in London tomorrow?", "zh": "上海这个周末天气怎么样？"},
        parse=parse,
        prepare=partial(cut, "weather in Paris tomorrow"),  # loads the places and both grammars
        close=service.close,
    )
