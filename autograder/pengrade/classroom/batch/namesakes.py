"""Keep apart files that have one name and different owners, as a/hw02.ipynb and b/hw02.ipynb do."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec

from pengrade.classroom.batch.feed import read_work
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.parcels import Parcel

_ANYONES_WORDS = {
    *("hw", "homework", "assignment", "lab", "ps", "pset", "exercise", "project", "notebook"),
    *("submission", "solution", "solutions", "answers", "untitled", "final", "copy", "of", "my"),
    *("archive", "main", "ipynb", "zip", "py", "pdf", "html"),
}
# What a browser, Jupyter or Otter adds to a name.
_ADDED = re.compile(r"(?i)\(\d+\)|(?<=copy)\d+|(?<=untitled)\d+|_\d{4}_\d\d_\d\dT[\d_]+")


def told_apart(
    parcel: Parcel, book: Gradebook, path: Path, homework: LazyHomework, *, alone: bool
) -> Parcel:
    """With its folder in its name, if that names nobody and is another place's file already."""
    file, source = parcel.handin.file, path.resolve().as_uri()
    if parcel.handin.students or not _names_nobody(file, homework.release.name):
        return parcel
    folders = path.resolve().parts[1 : -1 if path.name == file and path.is_file() else None]
    names = [
        "/".join([*folders[len(folders) - depth :], file]) for depth in range(len(folders) + 1)
    ]
    name = next((each for each in names if book.runs.sighting(source, each)), None)
    if name is None:
        places = book.runs.places_of(file)
        # One file on its own may be a second student's, even if it is the first one's copy.
        moved = {digest for place, digest in places if not (alone and _exists(place))}
        if moved and read_work(parcel, homework)[0] in moved:
            return parcel
        name = next((each for each in names if not book.runs.places_of(each)), names[-1])
    return replace(parcel, handin=msgspec.structs.replace(parcel.handin, file=name))


def _names_nobody(file: str, homework: str) -> bool:
    words = _words(_ADDED.sub("", file))
    stem = _words(file.rpartition(".")[0] or file)
    return words <= _ANYONES_WORDS | _words(homework) and not all(map(str.isdigit, stem))


def _words(name: str) -> set[str]:
    return {word.lstrip("0") or "0" for word in re.findall(r"[^\W\d_]+|\d+", name.casefold())}


def _exists(source: str) -> bool:
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    return Path(url2pathname(urlparse(source).path)).exists()
