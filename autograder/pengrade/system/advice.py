"""Advice that depends on where it is read. A message names one of these in place of the words."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

# A terminal, the pages of `pengrade review`, or the course site.
Place = Literal["command", "page", "site"]

place: ContextVar[Place] = ContextVar("place", default="command")


@contextmanager
def read_on(where: Place) -> Iterator[None]:
    token = place.set(where)
    try:
        yield
    finally:
        place.reset(token)


class Advice:
    """The site has the page's words, and the page the command's, unless it is given its own."""

    def __init__(self, command: str, *, page: str | None = None, site: str | None = None) -> None:
        page = command if page is None else page
        self._words = {"command": command, "page": page, "site": page if site is None else site}

    def __str__(self) -> str:
        return self._words[place.get()]


AS_ASSIGNMENT = Advice("as --assignment", page="as the assignment's title")
USE_ASSIGNMENT = Advice("use --assignment", page="type its title above")
AS_ROSTER = Advice("as --roster", site="as the LMS's sheet")
A_ROSTER = Advice("a --roster", site="an LMS's sheet")
IN_REVIEW = Advice("in `pengrade review`", page="under Needs a person")
GRADE_AGAIN = Advice("Run `pengrade grade` again", site="Use “Grade again” under Grading")
