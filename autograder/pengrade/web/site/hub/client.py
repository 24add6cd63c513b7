"""Asking the hub who somebody is, and where their server is."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import TypeVar
from urllib.parse import urlencode, urljoin

import msgspec
from flask import abort, current_app
from jupyterhub.services.auth import HubOAuth
from tornado.web import HTTPError

from pengrade.web.site.hub.errands import Errands
from pengrade.web.site.hub.settings import HubSettings

Result = TypeVar("Result")

# A revoked token, or a change of group, is noticed within this time.
TRUSTED_SECONDS = 60
_PATIENCE_SECONDS = 10

_log = logging.getLogger(__name__)


class _Server(msgspec.Struct):
    ready: bool
    url: str


class HubUser(msgspec.Struct):
    name: str
    kind: str
    groups: list[str] = []
    scopes: list[str] = []
    # By name, where the usual one has none. None if the token may not ask.
    servers: dict[str, _Server] | None = None


class Hub:
    """It uses each visitor's own token, so the service needs no rights over anyone's server."""

    def __init__(self, settings: HubSettings) -> None:
        self.settings, self.errands = settings, Errands()
        self.auth = HubOAuth(
            base_url=settings.prefix,
            oauth_client_id=settings.client_id,
            cache_max_age=TRUSTED_SECONDS,
        )

    def user(self, token: str, hub_session: str = "") -> HubUser | None:
        return self.errands.submit(self._user(token, session_id=hub_session)).result()

    def may_enter(self, user: HubUser) -> bool:
        granted = self.auth.check_scopes(self.auth.access_scopes, {"scopes": user.scopes})
        return user.kind == "user" and bool(granted)

    def token_for(self, code: str, verifier: str) -> str:
        asking = self.auth.token_for_code(code, code_verifier=verifier, sync=False)
        return str(self.errands.submit(_in_time(asking)).result())

    async def server_of(self, token: str) -> str | None:
        """Its address, with a closing slash. None unless it is running."""
        if not (user := await self._user(token, use_cache=False)):
            abort(401, "You have signed out of the hub. Reload the page.")
        if user.servers is None:
            abort(
                403,
                "The hub does not let this site reach your server. Ask the course staff to check "
                "the service's oauth_client_allowed_scopes.",
            )
        server = user.servers.get("")
        return urljoin(self.settings.hub_origin, server.url) if server and server.ready else None

    def address_to_start(self, onward: str) -> str:
        return (
            f"{self.settings.hub_origin}{self.auth.hub_prefix}spawn?{urlencode({'next': onward})}"
        )

    async def _user(self, token: str, **options: object) -> HubUser | None:
        if not (token and token.isascii() and token.isprintable()):
            return None
        model = await _in_time(self.auth.user_for_token(token, sync=False, **options))
        return msgspec.convert(model, HubUser) if model else None


def hub() -> Hub:
    found: Hub = current_app.extensions["hub"]
    return found


async def _in_time(asking: Awaitable[Result]) -> Result:
    try:
        return await asyncio.wait_for(asking, _PATIENCE_SECONDS)
    except (HTTPError, TimeoutError) as error:
        _log.error("The hub could not be asked: %r", error)
        abort(503, "The hub could not confirm who you are. Open the course's link again shortly.")
