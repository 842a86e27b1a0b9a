"""The world's cities, regions and countries by name, in English and Chinese, from offline data.

    find("portland, maine")       # a Place, or None: the whole text must be a name
    longest("查询上海的天气", 2)     # the Mention of 上海: the longest name that starts there
    mentions("rain in Nice?")     # every Mention in a text, left to right
    place.label("en")             # "Portland, Maine, United States", which `find` reads back

The data loads on first use, which takes a second or two: call `prepare` in a thread beforehand.
"""

from agent.language.places.gazetteer import is_ready, prepare
from agent.language.places.lookup import PlaceMention, find, longest, mentions, namesakes
from agent.language.places.place import Place

__all__ = ["Place", "PlaceMention", "find", "is_ready", "longest", "mentions", "namesakes", "prepare"]
