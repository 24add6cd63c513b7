"""Find each file that the homework asks for, whatever it was renamed to and wherever it was put."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from pengrade.classroom.intake.copies import name_rank
from pengrade.classroom.intake.own_files import MAX_OWN_BYTES
from pengrade.classroom.intake.tree import File
from pengrade.classroom.intake.zips import read
from pengrade.notebooks.modules import source_of
from pengrade.records import AnswerFile, Release

Candidate = tuple[PurePosixPath, File]

_MOST_READ = 50
_DEFINED = re.compile(r"\b(?:def|class)[ \t]+(?!__)(\w+)")


def find_answer_files(
    release: Release, candidates: Sequence[Candidate], home: PurePosixPath
) -> tuple[dict[str, Candidate], list[str]]:
    """By the name that the release has for it, with a note wherever there was a choice."""
    found, notes = {}, []
    for master in release.answer_files:
        ranked = _ranked(master, release, candidates, home)
        if not ranked:
            continue
        found[master.name], text = ranked[0]
        others = [str(path) for (path, _), other in ranked if other not in (text, _blank(master))]
        if others:
            graded, left_out = found[master.name][0], ", ".join(others[:5])
            notes.append(f"Graded {graded} as {master.name}. Left out: {left_out}.")
    return found, notes


def is_named_like(path: PurePosixPath, name: str) -> bool:
    """As `KNN.py`, `knn (1).py`, `knn.py.txt` and `doejane_1_2_knn-1.py` are like `lib/knn.py`."""
    wanted = PurePosixPath(name.lower())
    stem, suffix = re.escape(wanted.stem), re.escape(wanted.suffix)
    pattern = rf"(.*[-_ ])?{stem}([-_ (].*)?{suffix}(\.txt|{suffix})?"
    return bool(re.fullmatch(pattern, path.name.lower()))


def _ranked(
    master: AnswerFile, release: Release, candidates: Sequence[Candidate], home: PurePosixPath
) -> list[tuple[Candidate, str]]:
    """Its copies with their texts, the likeliest first. An untouched blank comes last."""
    rivals = [name for name in (*release.files, *release.student_files) if name != master.name]
    likely = [
        (path, file)
        for path, file in candidates
        if file.size <= MAX_OWN_BYTES
        and (is_named_like(path, master.name) or path.suffix.lower() == ".py")
        and all(_shared_end(path, name) <= _shared_end(path, master.name) for name in rivals)
        and not any(path == home / name for name in rivals)
    ]
    likely.sort(
        key=lambda each: (
            each[0] != home / master.name,
            name_rank(each[0], release) < 0,
            -_shared_end(each[0], master.name),
            not is_named_like(each[0], master.name),
            # Of `knn-1.py` and `knn-2.py`, the second is the later.
            [-int(number[:18]) for number in re.findall(r"[0-9]+", each[0].name)][-1:],
            -each[1].modified,
        )
    )
    texts = [(each, _text(read(each[1]))) for each in likely[:_MOST_READ]]
    copies = [(each, text) for each, text in texts if _is_a_copy(each[0], text, master)]
    # Another file that defines the same things never takes the place of one with its name.
    named = [copy for copy in copies if is_named_like(copy[0][0], master.name)]
    return sorted(named or copies, key=lambda copy: copy[1] == _blank(master))


def _is_a_copy(path: PurePosixPath, text: str, master: AnswerFile) -> bool:
    """Under another name, it has to define most of what the handout's or the solution's does."""
    wanted = set(_DEFINED.findall(_blank(master))) or {
        part.name.rpartition(".")[2] for part in master.parts
    }
    if _shared_end(path, master.name) or not wanted:
        return is_named_like(path, master.name)
    shared = wanted & {*_DEFINED.findall(text), *re.findall(r"(?m)^(\w+) *=", text)}
    is_like = is_named_like(path, master.name)
    return 2 * len(shared) >= len(wanted) if is_like else shared == wanted and bool(master.handout)


def _shared_end(path: PurePosixPath, name: str) -> int:
    """How many of their last parts are the same, in any letter case."""
    pairs = zip(str(path).lower().split("/")[::-1], name.lower().split("/")[::-1], strict=False)
    same = [ours == theirs for ours, theirs in pairs]
    return [*same, False].index(False)


def _blank(master: AnswerFile) -> str:
    return _text(master.handout or b"")


def _text(content: bytes) -> str:
    return source_of(content).strip()
