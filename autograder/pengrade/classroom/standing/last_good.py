"""The course's files as they last made sense, for a site that must not stop at a typo."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pengrade.errors import PengradeError
from pengrade.system.files import replacing

Parsed = TypeVar("Parsed")

_log = logging.getLogger(__name__)


@dataclass
class _Copies:
    # On disk too, so that they outlast a restart.
    folder: Path
    contents: dict[str, bytes] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def last(self, name: str) -> bytes | None:
        if name not in self.contents:
            with suppress(OSError):
                self.contents[name] = (self.folder / name).read_bytes()
        return self.contents.get(name)

    def keep(self, name: str, content: bytes) -> None:
        if content != self.last(name):
            self.contents[name] = content
            with suppress(PengradeError, OSError), replacing(self.folder / name) as partial:
                self.folder.mkdir(exist_ok=True)
                partial.write_bytes(content)


# By course folder. Only the site's processes add to it: any other command stops at the mistake.
_courses: dict[Path, _Copies] = {}


def keep_last_good(course: Path, folder: Path) -> None:
    _courses.setdefault(course.resolve(), _Copies(folder))


def problems(course: Path | None) -> list[str]:
    """What is wrong with each file for which a copy stood in when it was last read."""
    copies = _courses.get(course) if course else None
    return list(copies.problems.values()) if copies else []


def read_or_last_good(
    course: Path,
    name: str,
    read: Callable[[], bytes],
    parse: Callable[[bytes], Parsed],
    lacks: Callable[[Parsed], str] = lambda _: "",
) -> Parsed:
    """`lacks` tells of a file that was cut short where it still makes sense."""
    if not (copies := _courses.get(course)):
        return parse(read())
    last = copies.last(name)
    try:
        parsed = parse(content := read())
        if (lack := lacks(parsed)) and last is not None and not lacks(parse(last)):
            raise PengradeError(lack)
    except (PengradeError, OSError) as error:
        if last is None:
            raise
        if copies.problems.get(name) != str(error):
            _log.warning("%s Until that is mended, the site goes by the last good file.", error)
        copies.problems[name] = str(error)
        return parse(last)
    copies.problems.pop(name, None)
    copies.keep(name, content)
    return parsed
