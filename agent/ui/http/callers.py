"""Who is asking. Every request passes the `Authenticator`, which is the only place that decides it."""

from dataclasses import dataclass
from hashlib import sha256
from hmac import compare_digest

from starlette.datastructures import URL, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.runtime.limits import Limits
from agent.runtime.web import is_loopback
from knowledge.common.users import LOCAL

TOKEN_HEADER = "x-switchboard-token"
MIN_TOKEN = 20
FORWARDING = ("forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip")
NOBODY = "nobody"
"""The user of a public call with no token. Nothing is ever stored for it."""
NOT_PUBLIC = "Open Switchboard as localhost, or set SWITCHBOARD_PUBLIC=1 to serve it behind a proxy or by another name."
VISITORS_PER_ADDRESS = 10
ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error", 503: "server_error"}
UNUSED = ("/gradio_api/deep_link", "/gradio_api/file", "/gradio_api/proxy", "/gradio_api/process_recording")
"""Gradio's file routes, which would let anybody store a file and anybody else fetch it."""


@dataclass(frozen=True)
class Caller:
    user: str
    address: str = ""
    login: str | None = None

    @property
    def is_known(self) -> bool:
        return self.user != NOBODY

    @property
    def is_visitor(self) -> bool:
        return self.user != LOCAL

    def admit(self, limits: Limits, kind: str = "messages", times: int = 1) -> None:
        """Count a request, or raise Busy. Anybody can make a new token, so an address has a limit too."""
        if self.is_visitor:
            limits.admit(self.user if self.is_known else f"{NOBODY}:{self.address}", kind=kind, times=times)
            if self.is_known and not self.login:
                limits.admit(f"address:{self.address}", kind=kind, times=times * VISITORS_PER_ADDRESS)


class RequestRefused(Exception):
    """The request is turned away, with this status and sentence."""

    def __init__(self, status: int, sentence: str, parameter: str | None = None, code: str | None = None) -> None:
        super().__init__(sentence)
        self.status, self._parameter, self._code = status, parameter, code

    def response(self, request: Request) -> JSONResponse:
        return self.openai_response() if _is_openai(request) else JSONResponse({"error": str(self)}, self.status)

    def openai_response(self) -> JSONResponse:
        kind = ERROR_TYPES.get(self.status, "invalid_request_error")
        error = {"message": str(self), "type": kind, "param": self._parameter, "code": self._code}
        return JSONResponse({"error": error}, self.status)


class Authenticator:
    """Turns away what another website sends, and leaves the `Caller` of all else in the request's state."""

    def __init__(self, app: ASGIApp, *, public: bool, logins: bool) -> None:
        self._app, self._public, self._logins = app, public, logins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            request.state.caller = await self._identify(request)
        except RequestRefused as refusal:
            return await refusal.response(request)(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                framing = "" if request.state.caller.is_visitor else "; frame-ancestors 'self'"
                headers.append("content-security-policy", f"img-src 'self' data:; media-src 'self'{framing}")
            await send(message)

        return await self._app(scope, receive, send_with_policy)

    async def _identify(self, request: Request) -> Caller:
        if any(route in request.scope["path"] for route in UNUSED):
            raise RequestRefused(404, "Switchboard keeps no files for download. Add documents on the page.")
        # A visitor's token is out of another site's reach. Being local, or a login's cookie, is not.
        if (self._logins or not self._public) and _is_from_another_site(request):
            advice = "A proxy must pass on the Host header." if self._public else NOT_PUBLIC
            raise RequestRefused(403, f"Another website may not use this Switchboard. {advice}")
        if not self._public and _is_rebound(request):
            raise RequestRefused(403, NOT_PUBLIC)
        key = request.headers.get("authorization", "").removeprefix("Bearer ") if _is_openai(request) else ""
        if self._logins and _is_openai(request):
            name, _, password = key.partition(":")
            if not (name in request.app.auth and compare_digest(password.encode(), request.app.auth[name].encode())):
                raise RequestRefused(401, "The key must be a login, as name:password.", code="invalid_api_key")
            return Caller(f"login:{name}", _address(request), name)
        if self._logins:
            login = await request.app.get_current_user(request)
            return Caller(f"login:{login}" if login else NOBODY, _address(request), login)
        if not (self._public or _is_forwarded(request)):
            if _is_from_elsewhere(request):
                raise RequestRefused(403, NOT_PUBLIC)
            return Caller(LOCAL)
        if not (token := request.headers.get(TOKEN_HEADER) or key):
            return Caller(NOBODY, _address(request))
        if len(token) < MIN_TOKEN and token == key:
            sentence = f"The key must be a random string of at least {MIN_TOKEN} characters, which you make up."
            raise RequestRefused(401, sentence, code="invalid_api_key")
        if len(token) < MIN_TOKEN:
            raise RequestRefused(
                400, f"X-Switchboard-Token must be a random string of at least {MIN_TOKEN} characters."
            )
        return Caller(f"visitor:{sha256(token.encode()).hexdigest()}", _address(request))


def is_loopback_name(host: str) -> bool:
    return is_loopback(f"//[{host}]" if ":" in host and not host.startswith("[") else f"//{host}")


def _is_openai(request: Request) -> bool:
    return bool(request.scope["path"].removeprefix(request.scope.get("root_path", "")).startswith("/v1/"))


def _is_forwarded(request: Request) -> bool:
    return any(name in FORWARDING or name.startswith("x-forwarded-") for name in request.headers)


def _is_from_elsewhere(request: Request) -> bool:
    """A proxy that does not announce itself still shows: nginx speaks HTTP/1.0, and a browser names its page."""
    headers = request.headers
    is_link = headers.get("sec-fetch-site") == "cross-site"  # Any site may link to this machine.
    addresses = [str(request.url), *headers.getlist("origin"), *([] if is_link else headers.getlist("referer"))]
    is_here = is_loopback_name(_peer(request)) and all(map(is_loopback, addresses))
    return not is_here or request.scope["http_version"] == "1.0"


def _is_rebound(request: Request) -> bool:
    """A website that points its own name at this machine arrives under that name, on the very port we listen on."""
    return not is_loopback(str(request.url)) and request.url.port == request.scope["server"][1]


def _is_from_another_site(request: Request) -> bool:
    origin, headers = request.headers.get("origin"), request.headers
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return False
    return URL(origin).netloc not in (headers.get("host"), headers.get("x-forwarded-host", "?"))


def _peer(request: Request) -> str:
    return request.client.host if request.client else ""


def _address(request: Request) -> str:
    """The server has read X-Forwarded-For already, if it came from a proxy that it was told to trust."""
    return sha256(_peer(request).encode()).hexdigest()[:16]
