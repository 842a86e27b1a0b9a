"""Langfuse traces, where its standard settings ask for them. Without those, nothing leaves the machine."""

import os

from langchain_core.runnables import RunnableConfig

from agent.settings import SettingError
from agent.state import TurnState


class Tracing:
    def __init__(self) -> None:
        self._client = None
        if os.environ.get("LANGFUSE_PUBLIC_KEY") and os.environ.get("LANGFUSE_SECRET_KEY"):
            try:
                from langfuse import Langfuse
            except ImportError:
                raise SettingError("LANGFUSE_PUBLIC_KEY: tracing needs `pip install langfuse`") from None
            self._client = Langfuse()

    def config(self, state: TurnState) -> RunnableConfig:
        """The graph's configuration for one turn, which becomes one trace."""
        if not self._client:
            return {}
        from langfuse.langchain import CallbackHandler

        return {
            "callbacks": [CallbackHandler(public_key=os.environ["LANGFUSE_PUBLIC_KEY"])],
            "metadata": {"turn": state.id, "langfuse_session_id": state.conversation},
        }

    def close(self) -> None:
        if self._client:
            self._client.flush()
