"""langchain-openai's chat model, with each failure turned into a fault that holds no key. Slow to import.

It has no public way to keep a server's own fields, so the last two methods here override private ones.
"""

import json
import math
import re
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

import openai
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from pydantic import Field, SecretStr

from agent.models.buffer import HIDDEN, REASONING, SIGNATURES, finish_of
from agent.models.faults import Fault, brief
from agent.models.history import tokens
from agent.models.server import ollama
from agent.models.server.quirks import Quirks
from agent.runtime.web import is_loopback

Json = dict[str, Any]

CONNECT_SECONDS = 5
REPLY_TOKENS = 256
"""The least room that a prompt must leave."""
MESSAGE_TOKENS = 5
"""What a chat template puts around each message."""
UNSTORED = {"store": False, "include": ["reasoning.encrypted_content"]}
"""The Responses API keeps each request unless told not to. A model's reasoning must then travel with the messages."""
# No status code is kept for this, and each server has its own words.
TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|too many (input )?tokens|range of input length",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout: float
    context: int | None = None

    @property
    def host(self) -> str:
        """The address without the login, path or query, any of which may hold a secret."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def connect(self, model: str | None) -> "ServerChat":
        """The chat model of this name, or the server's only one."""
        if not (self.key.isascii() and self.key.isprintable()):
            raise Fault("key_unusable")
        try:
            return self._chat(model or self._only_model())
        except Fault:
            raise
        except openai.NotFoundError:
            raise Fault("no_models", host=self.host) from None
        except Exception as error:
            raise self.fault(error) from None

    def _chat(self, model: str) -> "ServerChat":
        proxied = not is_loopback(self.url)
        return ServerChat(
            endpoint=self,
            quirks=Quirks().given("address", self.url + "/"),
            model=model,
            base_url=self.url,
            api_key=SecretStr(self.key or "none"),
            openai_proxy=None,
            http_client=openai.DefaultHttpxClient(trust_env=proxied),
            http_async_client=openai.DefaultAsyncHttpxClient(
                trust_env=proxied, event_hooks={"response": [self._check]}
            ),
            http_socket_options=(),
            timeout=openai.Timeout(self.timeout, connect=min(CONNECT_SECONDS, self.timeout)),
            stream_chunk_timeout=self.timeout,  # unlike `timeout`, not put off by keep-alive comments
            max_retries=0,  # the client's own would wait minutes for a Retry-After
            use_responses_api=False,
        )

    def models(self) -> list[str]:
        with self._chat("any").root_client as client:
            try:
                return sorted(model.id for model in client.models.list().data or ())
            except (AttributeError, TypeError, ValueError):  # The client takes any reply for a list of models.
                raise Fault("not_an_api", host=self.host) from None

    async def _check(self, response: Any) -> None:
        """A website answers a call with a page, or does not allow it."""
        is_page = response.headers.get("content-type", "").startswith("text/html")
        if is_page and (response.is_success or response.status_code in (405, 501)):
            raise Fault("not_an_api", host=self.host)

    def _only_model(self) -> str:
        models = self.models()
        if len(models) == 1:
            return str(models[0])
        raise Fault("several_models" if models else "no_models", host=self.host, models=", ".join(models[:30]))

    def fault(self, error: Exception, model: str = "") -> Fault:
        """What an exception of the client means to the user."""
        if isinstance(cause := _first_transport_error(error), Fault):
            return cause
        if type(cause).__name__.startswith(("Connect", "Proxy")) and isinstance(error, openai.APIConnectionError):
            return Fault("unreachable", host=self.host)
        if isinstance(error, TimeoutError | openai.APITimeoutError):
            return Fault("silent", host=self.host, seconds=self.timeout)
        if isinstance(error, openai.APIConnectionError):
            return Fault("cut", retry_after=0)
        if TOO_LONG.search(str(error)):
            return Fault("too_long")
        if isinstance(error, openai.APIStatusError):
            return self._refusal(error, model)
        return Fault("call_failed", host=self.host, detail=self._detail(error))

    def _refusal(self, error: openai.APIStatusError, model: str) -> Fault:
        status, wait = error.status_code, _retry_after(error)
        values: dict[str, Any] = {"host": self.host, "status": status, "detail": self._detail(error)}
        if status == 429:
            key = "rate_limited_for" if wait else "rate_limited"
            return Fault(key, retry_after=wait, seconds=math.ceil(wait), **values)
        if status >= 500:
            return Fault("server_failed", retry_after=wait, **values)
        key = {401: "key_rejected", 404: "unknown_model", 413: "too_long"}.get(status, "refused")
        return Fault(key, model=model, **values)

    def _detail(self, error: Exception) -> str:
        body = getattr(error, "body", None) or error
        text = str(body.get("message") or body.get("detail") or body) if isinstance(body, dict) else str(body)
        if self.key:
            # Servers echo a key whole, or its first characters before a mask.
            text = re.sub(rf"{re.escape(self.key)}|{re.escape(self.key[:8])}\S*", HIDDEN, text)
        return brief(text)


def _first_transport_error(error: BaseException) -> BaseException:
    while isinstance(error, openai.APIError) and error.__cause__:
        error = error.__cause__
    return error


def _retry_after(error: openai.APIStatusError) -> float:
    header = error.response.headers.get("retry-after", "")
    return float(header) if re.fullmatch(r"\d{1,9}(\.\d+)?", header) else 0


class ServerChat(ChatOpenAI):
    """Faults are named here, below LangChain's callbacks, so that a key which the server echoes is in no trace."""

    endpoint: Endpoint = Field(exclude=True, repr=False)
    quirks: Quirks = Field(exclude=True, repr=False)
    context: int | None = Field(default=None, exclude=True)
    """In tokens, as far as it was known at the last call."""

    async def _astream(
        self,
        messages: list[BaseMessage],
        *args: Any,
        options: Json | None = None,
        limit: int | None = None,
        **rest: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        """A call that shows a new quirk of the server, before it has given anything, is made again."""
        finish, fault, has_begun, tried = None, None, False, None
        while not has_begun and self.quirks != tried:
            tried, fault = self.quirks, None
            await self._check_length(messages, rest.get("tools", ()))
            self.use_responses_api = tried.uses_responses
            own: Json = UNSTORED if tried.uses_responses else {}
            stream = super()._astream(messages, *args, **rest, **own, extra_body=tried.fields(options or {}, limit))
            try:
                async with aclosing(cast(AsyncGenerator[ChatGenerationChunk], stream)) as chunks:
                    async for chunk in chunks:
                        if not has_begun and self.quirks != tried:
                            break
                        has_begun, finish = True, _finish(chunk) or finish
                        yield chunk
            except Exception as error:
                self.quirks = self.quirks.given("sign", str(error))
                fault = self.endpoint.fault(error, self.model_name)
        if finish == "content_filter":
            raise Fault("filtered")
        if finish is None:
            raise fault or Fault("cut", retry_after=0)

    async def _check_length(self, messages: list[BaseMessage], tools: Sequence[Json]) -> None:
        endpoint, context = self.endpoint, self.endpoint.context
        if not context and self.quirks.context:
            told = await ollama.context(endpoint.url, endpoint.key, self.model_name, endpoint.timeout)
            context = told or self.quirks.context
        self.context = context
        if context and _length(messages, tools) > context - REPLY_TOKENS:
            raise Fault("past_context", context=context)

    def _convert_chunk_to_generation_chunk(self, chunk: Json, *args: Any) -> ChatGenerationChunk | None:
        """Keeps the reasoning, which langchain-openai leaves to a provider's subclass."""
        self.quirks = self.quirks.given("sign", chunk.get("system_fingerprint") or "")
        converted = super()._convert_chunk_to_generation_chunk(chunk, *args)
        if converted and chunk.get("choices"):
            delta, kept = chunk["choices"][0]["delta"], converted.message.additional_kwargs
            kept |= {name: delta[name] for name in REASONING if isinstance(delta.get(name), str)}
            if signed := [call["extra_content"] for call in delta.get("tool_calls") or () if call.get("extra_content")]:
                kept[SIGNATURES] = signed
        return converted

    def _get_request_payload(self, input_: Any, **options: Any) -> Json:
        """A server that sent reasoning with a tool call wants it back with the result."""
        payload = super()._get_request_payload(input_, **options)
        for message, sent in zip(input_, payload.get("messages", ()), strict=False):
            if calls := sent.get("tool_calls"):
                kept = message.additional_kwargs
                sent |= {name: kept[name] for name in REASONING if name in kept}
                for call, signature in zip(calls, kept.get(SIGNATURES, ()), strict=False):
                    call["extra_content"] = signature
        return payload


def _length(messages: list[BaseMessage], tools: Sequence[Json]) -> int:
    """In tokens, with the tools' schemas and the calls to them."""
    calls = [call for message in messages for call in getattr(message, "tool_calls", ())]
    data = sum(tokens(json.dumps(each, ensure_ascii=False)) for each in [*tools, *calls])
    return data + sum(tokens(message.text) + MESSAGE_TOKENS for message in messages)


def _finish(chunk: ChatGenerationChunk) -> str | None:
    return (chunk.generation_info or {}).get("finish_reason") or finish_of(chunk.message)
