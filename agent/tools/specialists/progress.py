"""How far a specialist has come with a message, as JSON that outlasts a wait for the user's yes."""

from base64 import b64decode, b64encode

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from pydantic import BaseModel

from agent.records import Action, Step

THREAD: RunnableConfig = {"configurable": {"thread_id": "turn", "checkpoint_ns": ""}}


class SpecialistState(BaseModel):
    steps: list[Step] = []
    changes: list[Step] = []
    """The steps that changed something. The user must learn of them, however the turn ends."""
    in_doubt: list[str] = []
    """The tools that were asked to change something, and have given no answer that can be used."""
    cut_short: bool = False
    waiting: list[Action] = []
    declined: list[Action] = []
    checkpoint: str = ""

    def saver(self) -> InMemorySaver:
        """A checkpointer for this turn alone, which holds the place where it paused, if it has."""
        # Neither pickle nor arbitrary classes: what a shared store hands back can only be data.
        saver = InMemorySaver(serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        if self.checkpoint:
            checkpoint, metadata = saver.serde.loads_typed(("msgpack", b64decode(self.checkpoint)))
            saver.put(THREAD, checkpoint, metadata, checkpoint["channel_versions"])
        return saver

    def pause(self, saver: InMemorySaver, waiting: list[Action]) -> None:
        saved = saver.get_tuple(THREAD)
        assert saved
        self.checkpoint = b64encode(saver.serde.dumps_typed([saved.checkpoint, saved.metadata])[1]).decode()
        self.waiting = waiting
