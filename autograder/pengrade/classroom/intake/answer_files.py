"""Find each file that the homework asks for, whatever it was renamed to and wherever it was put."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from pengrade.classroom.intake.copies import name_rank
from pengrade.classroom.intake.own_files import MAX_OWN_BYTES
from pengrade.classroom.intake.tree import Found
from pengrade.classroom.intake.zips import read
from pengrade.grading.locate.file_holds import attempted_parts, is_untouched
from pengrade.grading.locate.students_modules import imported_by
from pengrade.notebooks.modules import source_of
from pengrade.records import AnswerFile, Release

_MOST_READ = 50
_DEFINED = re.compile(r"\b(?:def|class)[ \t]+(?!__)(\w+)")


class Version(NamedTuple):
    """One of a student's different copies of an answer file."""

    path: PurePosixPath
    # Its name as it was handed in, with its zip if another version has that name too.
    label: str
    content: bytes


def find_answer_files(
    release: Release, candidates: Sequence[Found], home: PurePosixPath
) -> dict[str, list[Version]]:
    """By the name that the release has for it: the copy to grade, and then any other worked one."""
    found = {each.name: _versions(each, release, candidates, home) for each in release.answer_files}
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


def _versions(
    master: AnswerFile, release: Release, candidates: Sequence[Found], home: PurePosixPath
) -> list[Version]:
    copies = _copies(master, release, candidates, home)
    # Canvas's `knn-1.py` is here as `knn.py` too, after its real name.
    real = {id(each.file.open): each for each in reversed(candidates)}

    def likelihood(each: Found) -> tuple[object, ...]:
        numbers = re.findall(r"[0-9]{1,18}", real[id(each.file.open)].path.name)
        return (
            not is_untouched(master, copies[each]),
            is_named_like(each.path, master.name),
            len(attempted_parts(master, copies[each])),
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
    paths = [real[id(each.file.open)].path for each in by_text.values()]
    versions: list[Version] = []
    for each, path in zip(by_text.values(), paths, strict=True):
        in_zip = each.archives and paths.count(path) > 1
        label = f"{path} in {each.archives[-1].name}" if in_zip else str(path)
        if any(label == other.label for other in versions):
            label += f" (copy {len(versions) + 1})"
        versions.append(Version(each.path, label, copies[each]))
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
    wanted = set(_DEFINED.findall(_text(master.handout or b""))) or {
        part.name.rpartition(".")[2] for part in master.parts
    }
    if _shared_end(path, master.name) or not wanted:
        return is_named_like(path, master.name)
    shared = wanted & _names_in(text)
    is_like = is_named_like(path, master.name)
    return 2 * len(shared) >= len(wanted) if is_like else shared == wanted and bool(master.handout)


def _names_in(text: str) -> set[str]:
    return {*_DEFINED.findall(text), *re.findall(r"(?m)^(\w+) *=", text)}


def _shared_end(path: PurePosixPath, name: str) -> int:
    """How many of their last parts are the same, in any letter case."""
    pairs = zip(str(path).lower().split("/")[::-1], name.lower().split("/")[::-1], strict=False)
    same = [ours == theirs for ours, theirs in pairs]
    return [*same, False].index(False)


def _text(content: bytes) -> str:
    return source_of(content).strip()
