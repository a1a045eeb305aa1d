"""Who may read and who may write."""

import base64
import hashlib
import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from daemon.settings import Settings
from feeds.links import is_loopback

MAX_BODY = 2_000_000
SIGNED_IN_FOR = 90 * 86_400
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
HOW = "Open the link that `factwire status` prints, or send its token as `Authorization: Bearer TOKEN`."


@dataclass(frozen=True)
class Access:
    """ASGI middleware, around every route."""

    app: ASGIApp
    settings: Settings
    token: str

    @property
    def _cookie(self) -> tuple[str, str]:
        """Browsers share cookies between ports, so each home has a name of its own, and the value is not the token."""
        digest = hmac.new(self.token.encode(), b"cookie", hashlib.sha256).hexdigest()
        return f"factwire-{digest[:8]}", digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY:
                raise HTTPException(413, f"The request is larger than {MAX_BODY:,} bytes.")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        await (self._intercept(Request(scope)) or self.app)(scope, receive_within_limit, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        if self._is_foreign(request):
            return PlainTextResponse("A page from another origin may not use factwire.", 403)
        if request.method == "GET" and b"token=" in request.scope["query_string"] and "token" in request.query_params:
            return self._sign_in(request)
        name, value = self._cookie
        signed_in = _same(_presented(request), self.token) or _same(request.cookies.get(name, ""), value)
        request.state.signed_in = signed_in
        request.state.may_read = signed_in or self._is_open(request)
        path = request.scope["path"]
        reads = request.method in ("GET", "HEAD") or (request.method, path) == ("POST", "/sparql")
        if signed_in or (reads and (request.state.may_read or path == "/healthz")):
            return None
        # Feed readers know only Basic, while asking a browser for it would raise a dialog.
        challenge = 'Basic realm="factwire"' if path == "/facts.atom" else "Bearer"
        message = f"{'Reading' if reads else 'Changing anything'} needs the token. {HOW}"
        return PlainTextResponse(message, 401, {"WWW-Authenticate": challenge})

    def _is_foreign(self, request: Request) -> bool:
        """Another site may link to us, and no more."""
        headers = request.headers
        if "origin" in headers:
            return headers["origin"].partition("://")[2] not in {headers.get("host"), self.settings.public_host} - {""}
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link

    def _is_open(self, request: Request) -> bool:
        """A name that is not ours may be one that a page's owner has pointed at this machine, so it opens nothing."""
        settings, header = self.settings, request.headers.get("host", "")
        try:
            host = urlsplit(f"//{header}").hostname or ""
            if settings.public_read:
                return host == "localhost" or header == settings.public_host or bool(ipaddress.ip_address(host))
        except ValueError:
            return False
        proxied = settings.public_url or "x-forwarded-for" in request.headers or "forwarded" in request.headers
        return is_loopback(settings.host) and is_loopback(host) and not proxied

    def _sign_in(self, request: Request) -> Response:
        if not _same(request.query_params["token"], self.token):
            return PlainTextResponse(f"That is not the token. {HOW}", 401, {"WWW-Authenticate": "Bearer"})
        # The redirect keeps the token out of the address bar, and so out of bookmarks and screenshots.
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        path = quote("/" + request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{query}".rstrip("?"), 303, {"Cache-Control": "no-store"})
        secure = (self.settings.public_url or "").startswith("https:")
        response.set_cookie(*self._cookie, max_age=SIGNED_IN_FOR, httponly=True, samesite="lax", secure=secure)
        return response


def _presented(request: Request) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        return base64.b64decode(value).decode().partition(":")[2]
    except ValueError:
        return ""


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
