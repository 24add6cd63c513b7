"""Work that waits on the hub or a student's server. It shares one thread, and holds no other."""

import asyncio
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextvars import Context
from typing import Any, NamedTuple, TypeVar

from flask import abort

Answer = dict[str, object]
Result = TypeVar("Result")

_AT_ONCE = 50
_MOST_FOR_ONE_PERSON = 4
_KEPT_SECONDS = 600


class _Errand(NamedTuple):
    owner: str
    begun: float
    answer: Future[Answer]


class Errands:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._errands: dict[str, _Errand] = {}
        self._guard = threading.Lock()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._room = asyncio.Semaphore(_AT_ONCE)

    def submit(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        # It outlives the request, so it must not inherit Flask's context.
        return Context().run(asyncio.run_coroutine_threadsafe, work, self._loop)

    def start(self, owner: str, work: Callable[[], Awaitable[Answer]]) -> str:
        """Returns a ticket. One person's errands run in turn, so that two never write one file."""

        async def in_turn() -> Answer:
            async with self._turns[owner], self._room:
                return await work()

        with self._guard:
            now = time.monotonic()
            kept = {t: e for t, e in self._errands.items() if now - e.begun < _KEPT_SECONDS}
            waiting = sum(e.owner == owner and not e.answer.done() for e in kept.values())
            if waiting >= _MOST_FOR_ONE_PERSON:
                abort(429, "Your server has yet to answer. Wait a minute, and try again.")
            ticket = secrets.token_urlsafe(12)
            self._errands = kept | {ticket: _Errand(owner, now, self.submit(in_turn()))}
        return ticket

    def answer(self, owner: str, ticket: str) -> Answer | None:
        """None while it runs. Raises whatever it raised."""
        errand = self._errands.get(ticket)
        if not errand or errand.owner != owner:
            abort(404, "The site has lost track of that. Reload the page to see what came of it.")
        return errand.answer.result() if errand.answer.done() else None
