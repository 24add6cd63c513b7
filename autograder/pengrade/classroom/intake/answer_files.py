"""Find each file that the homework asks for, whatever it was renamed to and wherever it was put."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from pengrade.classroom.intake.copies import name_rank
from pengrade.classroom.intake.own_files import MAX_OWN_BYTES
from pengrade.classroom.intake.tree import Found
from pengrade.classroom.intake.zips import read
from pengrade.grading.locate.answer_files import attempted_parts
from pengrade.grading.locate.file_holds import is_untouched
from pengrade.grading.locate.students_modules import imported_by
from pengrade.notebooks.modules import module_name, source_of
from pengrade.records import AnswerFile, Release

_MOST_READ = 50
_DEFINED = re.compile(r"\b(?:def|class)[ \t]+(?!__)(\w+)")


class Version(NamedTuple):
    """One of a student's different copies of an answer file."""

    path: PurePosixPath
    # Its name as it was handed in, with its zip if another version has that name too.
    label: str
    content: bytes
    # It came under the name of another answer file.
    is_misnamed: bool


def find_answer_files(
    release: Release, candidates: Sequence[Found], home: PurePosixPath
) -> dict[str, list[Version]]:
    """By the name that the release has for it: the copy to grade, and then any other worked one."""
    # Canvas's `knn-1.py` is here as `knn.py` too, after its real name.
    real = {id(each.file.open): each.path for each in reversed(candidates)}
    places = {
        each._replace(path=path): path != each.path
        for each in candidates
        for path in _places(each, release, home)
    }
    found = {e.name: _versions(e, release, places, real, home) for e in release.answer_files}
    return {name: versions for name, versions in found.items() if versions}


def stands_alone(master: AnswerFile, content: bytes) -> bool:
    """Whether it is an attempt with no notebook: not a blank, nor a namesake with other code."""
    wanted = {part.name.rpartition(".")[2] for part in master.parts}
    is_ours = not wanted or not wanted.isdisjoint(_names_in(_text(content)))
    return is_ours and not is_untouched(master, content)


def is_named_like(path: PurePosixPath, name: str) -> bool:
    """As `KNN.py`, `knn (1).py`, `knn.py.txt` and `doejane_1_2_knn-1.py` are like `lib/knn.py`."""
    wanted = PurePosixPath(name.lower())
    stem, suffix = re.escape(wanted.stem), re.escape(wanted.suffix)
    pattern = rf"(.*[-_ ])?{stem}([-_ (].*)?{suffix}(\.txt|{suffix})?"
    return bool(re.fullmatch(pattern, path.name.lower()))


def _places(found: Found, release: Release, home: PurePosixPath) -> list[PurePosixPath]:
    """Its own path, unless it has one answer file's name and only another's definitions."""
    masters = {each.name: each for each in release.answer_files if each.name.endswith(".py")}
    named = max((*masters, *release.files), key=partial(_shared_end, found.path), default="")
    is_ours = len(masters) > 1 and named in masters and _shared_end(found.path, named)
    if not is_ours or found.file.size > MAX_OWN_BYTES:
        return [found.path]
    text = _text(read(found.file))
    defined = _names_in(text)
    counts = Counter(word for each in masters.values() for word in _wanted(each))
    signs = {name: {w for w in _wanted(each) if counts[w] == 1} for name, each in masters.items()}
    if not signs[named] or signs[named] & defined:
        return [found.path]
    likes = [name for name, words in signs.items() if 2 * len(words & defined) >= len(words) > 0]
    # One that imports what it would become may be named so on purpose. Two copies are held.
    is_plain = len(likes) == 1 and module_name(likes[0]) not in imported_by(named, text)
    return [home / name for name in likes] + [found.path] * (not is_plain)


def _versions(
    master: AnswerFile,
    release: Release,
    is_moved: Mapping[Found, bool],
    real: Mapping[int, PurePosixPath],
    home: PurePosixPath,
) -> list[Version]:
    copies = _copies(master, release, [*is_moved], home)

    def likelihood(each: Found) -> tuple[object, ...]:
        numbers = re.findall(r"[0-9]{1,18}", real[id(each.file.open)].name)
        return (
            not is_untouched(master, copies[each]),
            is_named_like(each.path, master.name),
            len(attempted_parts(master, copies[each])),
            not is_moved[each],
            name_rank(each.path, release) >= 0,
            each.path == home / master.name,
            name_rank(each.path.with_name(each.path.name.replace(stem, "")), release),
            _shared_end(each.path, master.name),
            # Of `knn-1.py` and `knn-2.py`, the second is the later.
            [*map(int, numbers[-1:])],
            each.file.modified,
        )

    # The file's own name may be the homework's, which is then no sign.
    stem = PurePosixPath(master.name).stem
    by_text: dict[str, Found] = {}
    for each in sorted(copies, key=likelihood, reverse=True) if len(copies) > 1 else copies:
        if not by_text or not is_untouched(master, copies[each]):
            by_text.setdefault(_text(copies[each]), each)
    paths = [real[id(each.file.open)] for each in by_text.values()]
    versions: list[Version] = []
    for each, path in zip(by_text.values(), paths, strict=True):
        in_zip = each.archives and paths.count(path) > 1
        label = f"{path} in {each.archives[-1].name}" if in_zip else str(path)
        if any(label == other.label for other in versions):
            label += f" (copy {len(versions) + 1})"
        versions.append(Version(each.path, label, copies[each], is_moved[each]))
    return versions


def _copies(
    master: AnswerFile, release: Release, candidates: Sequence[Found], home: PurePosixPath
) -> dict[Found, bytes]:
    rivals = [name for name in (*release.files, *release.student_files) if name != master.name]
    likely = [
        each
        for each in candidates
        if each.file.size <= MAX_OWN_BYTES
        and (is_named_like(each.path, master.name) or each.path.suffix.lower() == ".py")
        and all(_shared_end(each.path, n) <= _shared_end(each.path, master.name) for n in rivals)
        and not any(each.path == home / name for name in rivals)
    ]
    likely.sort(
        key=lambda each: (
            _shared_end(each.path, master.name),
            is_named_like(each.path, master.name),
        ),
        reverse=True,
    )
    contents = {each: read(each.file) for each in likely[:_MOST_READ]}
    copies = {e: data for e, data in contents.items() if _is_a_copy(e.path, _text(data), master)}
    named = {e: data for e, data in contents.items() if _shared_end(e.path, master.name)}
    if not copies.keys() - named.keys():
        return copies
    # What the file itself imports is its helper, however like it that is.
    helpers = {
        module.rpartition(".")[2]
        for data in named.values()
        for module in imported_by(master.name, source_of(data))
    }
    return {e: data for e, data in copies.items() if e in named or e.path.stem not in helpers}


def _is_a_copy(path: PurePosixPath, text: str, master: AnswerFile) -> bool:
    """Under another name, it has to define most of what the handout's or the solution's does."""
    wanted = _wanted(master)
    if _shared_end(path, master.name) or not wanted:
        return is_named_like(path, master.name)
    shared = wanted & _names_in(text)
    is_like = is_named_like(path, master.name)
    return 2 * len(shared) >= len(wanted) if is_like else shared == wanted and bool(master.handout)


def _wanted(master: AnswerFile) -> set[str]:
    given = set(_DEFINED.findall(_text(master.handout or b"")))
    return given or {part.name.rpartition(".")[2] for part in master.parts}


def _names_in(text: str) -> set[str]:
    return {*_DEFINED.findall(text), *re.findall(r"(?m)^(\w+) *=", text)}


def _shared_end(path: PurePosixPath, name: str) -> int:
    """How many of their last parts are the same, in any letter case."""
    pairs = zip(str(path).lower().split("/")[::-1], name.lower().split("/")[::-1], strict=False)
    same = [ours == theirs for ours, theirs in pairs]
    return [*same, False].index(False)


def _text(content: bytes) -> str:
    return source_of(content).strip()
