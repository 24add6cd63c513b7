"""Whose a file or folder is, from an id, login, email or team that a person put in its name."""

import re
from collections.abc import Iterator

from pengrade.classroom.lms.directory import Directory
from pengrade.classroom.lms.people import Person
from pengrade.classroom.lms.source import OTTER_EXPORT_TIME

_SUFFIX = re.compile(r"(?i)\.(ipynb|zip|py|pdf|html)$")
# Inside a longer name, these count homeworks and versions, or tell the date.
_NO_ID = re.compile(r".|\d{2,3}|(19|20)\d\d([01]\d[0-3]\d)?")
_NUMBERED_TEAM = re.compile(r"(?i)(?:team|group)[\W_]?(\d+)")
_MOST_WORDS_IN_A_KEY = 8


def named_in(path: str, directory: Directory) -> list[Person]:
    """Nobody, where the name points to two people or two teams."""
    name = _SUFFIX.sub("", path)
    if whole := directory.by_any.everyone(name):
        return list(whole) if len(whole) == 1 else []
    parts = OTTER_EXPORT_TIME.sub("", name).split("/")
    keys = [key for part in parts for key in _keys_in(part, directory)]
    ids = [key for key in keys if directory.by_any.everyone(key)]
    teams = {tuple(_team(key, directory)) for key in keys if key not in ids}
    if not ids:
        return list(teams.pop()) if len(teams) == 1 else []
    # Beside a person's id, a group may be only their section.
    return [each for each in directory.by_any.only(*ids) if all(each in team for team in teams)]


def _keys_in(part: str, directory: Directory) -> Iterator[str]:
    """The runs of words that the roster knows, apart from those inside a longer one."""
    if directory.by_any.everyone(part) or _team(part, directory):
        yield part
        return
    words = [word.span() for word in re.finditer(r"[^\W_]+", part)]
    covered = 0
    for place, (start, _) in enumerate(words):
        for _, end in reversed(words[place : place + _MOST_WORDS_IN_A_KEY]):
            if end > covered and _is_key(part[start:end], directory):
                covered = end
                yield part[start:end]


def _is_key(text: str, directory: Directory) -> bool:
    if people := directory.by_any.everyone(text):
        # In ann-lee.ipynb, "lee" is no login if somebody else is called Lee.
        namesakes = directory.by_name_word.everyone(text) if text.isalpha() else set()
        return not _NO_ID.fullmatch(text) and namesakes <= people
    return bool(directory.teams and re.search(r"[^\W\d_]{2}", text) and _team(text, directory))


def _team(name: str, directory: Directory) -> list[Person]:
    numbered = _NUMBERED_TEAM.fullmatch(name)
    if numbered and name not in directory.teams:
        return directory.teams.members(numbered[1])
    return directory.teams.members(name)
