"""Waitress saves a whole body before the application runs. This keeps only those it will take.

Any other is read to its end and thrown away, so that the browser gets the refusal's words.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from flask import Flask, request
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from pengrade.web.site.access import roles_of, visitor
from pengrade.web.site.limits import DROPPED, USUAL_BYTES, body_limit

# How many times a route's limit one person may have on the way.
_AT_ONCE = 2
# A way of signing in may ask another server, and the loop that serves everyone must not wait.
_ASKER = ThreadPoolExecutor(1)


def sparing_channel(app: Flask) -> Callable[..., HTTPChannel]:
    return partial(_Channel, app)


class _Channel(HTTPChannel):  # type: ignore[misc]
    def __init__(self, app: Flask, server: Any, *arguments: Any, **options: Any) -> None:
        self.parser_class = partial(_Request, app, server)
        super().__init__(server, *arguments, **options)

    def readable(self) -> bool:
        return (not self.request or self.request.may_go_on()) and bool(super().readable())

    def handle_close(self) -> None:
        # Or a broken-off upload would stay on the disk until it was collected.
        if self.request:
            self.request.close()
        super().handle_close()


class _Request(HTTPRequestParser):  # type: ignore[misc]
    # Whose it is and what it may come to, once it has been given more than the usual room.
    owner, reserved = "", 0

    def __init__(self, app: Flask, server: Any, settings: Any) -> None:
        super().__init__(settings)
        self._app, self._server = app, server
        self._asking: Future[tuple[str, int]] | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is None:
            return
        self.body_rcv.buf = _Body(self.adj.inbuf_overflow, self.headers)
        if self.chunked or self.content_length > USUAL_BYTES:
            self._asking = _ASKER.submit(self._allowance, dict(self.headers))
            self._asking.add_done_callback(lambda _: self._server.pull_trigger())

    def may_go_on(self) -> bool:
        """The rest of a large body waits on the network until its sender is known."""
        if (asked := self._asking) and asked.done():
            self._asking = None
            # If asking failed, the application will meet the same failure, and explain it.
            if not asked.exception():
                self._make_room(*asked.result())
        return not self._asking

    def _make_room(self, owner: str, most: int) -> None:
        body, size = self.body_rcv.buf, self.content_length or most
        channels = list(self._server.active_channels.values())
        others = (each for channel in channels for each in (channel.request, *channel.requests))
        held = sum(each.reserved for each in others if each and each.owner == owner)
        if owner and size <= most and held + size > _AT_ONCE * most:
            body.why_no_more = "crowded"
        elif size <= most:
            self.owner, self.reserved, body.room = owner, size, size

    def _allowance(self, headers: dict[str, str]) -> tuple[str, int]:
        environ = {f"HTTP_{name}": value for name, value in headers.items()}
        environ["SCRIPT_NAME"] = prefix = self.adj.url_prefix
        has_prefix = self.path.startswith(f"{prefix}/")
        environ["PATH_INFO"] = self.path.removeprefix(prefix) if has_prefix else self.path
        with self._app.test_request_context(method=self.command, environ_overrides=environ):
            person = visitor()
            if person and request.endpoint and person.role in roles_of(self._app, request.endpoint):
                return person.key, body_limit()
        return "", USUAL_BYTES


class _Body(OverflowableBuffer):  # type: ignore[misc]
    def __init__(self, overflow: int, headers: dict[str, str]) -> None:
        super().__init__(overflow)
        self._size, self._headers = 0, headers
        self.room, self.why_no_more = USUAL_BYTES, "failed"

    def __len__(self) -> int:
        return self._size

    def append(self, data: bytes) -> None:
        self._size += len(data)
        try:
            if self._size <= self.room:
                super().append(data)
                return
        except OSError:
            # The disk is full.
            self.room = 0
        self._headers[DROPPED] = self.why_no_more
        self.close()

    def close(self) -> None:
        with suppress(OSError):
            super().close()
        self.buf, self.strbuf = None, b""
