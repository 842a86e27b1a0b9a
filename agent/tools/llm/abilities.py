"""The answer to "what can you do?", from the tools' and routes' own descriptions. It needs no model."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from agent.contract import Request, Tool, examples_in
from agent.router.classify.arrays import Cache
from agent.router.classify.fitting import Dataset, Fitter
from agent.router.router import Router
from agent.text import Language, Phrases, language_of, literal
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy
from knowledge.models.encoder import Encoder

say = Phrases(Path(__file__).with_name("phrases.toml"))
LONGEST = 80
THRESHOLD = 0.55
"""Above a router's own, since the list would take the place of the answer to some other question."""
OTHER_TALK = 600


def router(encoder: Encoder, cache: Cache) -> Router:
    """Tells such a question from those that are worded like it, and from a sample of other talk."""
    folder = Path(__file__).parent
    asked, near = examples_in(folder, "abilities"), examples_in(folder, "near_abilities")
    talk = [text for text in examples_in(folder) if text not in asked and text not in near]
    other = [*near, *talk[:: len(talk) // OTHER_TALK]]
    return Router.lazy(Fitter(Dataset({"abilities": asked, "other": other}), encoder, cache))


def answer(router: Router, tools_of: Callable[[str], Iterable[Tool]], request: Request) -> str | None:
    """The user's tools and routes, if that is what the request asks for."""
    if request.attached or len(text := request.text) > LONGEST:
        return None
    prediction = router.predict_from_ngrams(text)
    with suppress(Unavailable, Busy):  # The n-grams then decide alone.
        prediction = router.predict(prediction, router.fitter.encoder.embed(text))
    if prediction.route != "abilities" or prediction.fit < THRESHOLD:
        return None
    lines = (_line(tool, request.language) for tool in tools_of(request.user))
    return "\n".join([say("abilities", request.language), "", *lines])


def _line(tool: Tool, language: Language) -> str:
    own = (text for text in tool.examples if language_of(text) == language)
    example = tool.showcase.get(language) or next(own, None) or next(iter(tool.examples), "")
    description = (language == "zh" and tool.description_zh) or tool.description.replace("the user's", "your")
    tried = say("for_example", language, example=literal(" ".join(example.split()))) if example else ""
    name, description = literal(tool.name), literal(" ".join(description.split()))
    return say("ability", language, icon=literal(tool.icon), name=name, description=description) + tried
