"""The files that go with a notebook. nbgrader hands out all of an assignment's folder."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pengrade.errors import PengradeError
from pengrade.release.convert.nbgrader.course import CONFIG_FILE, Course
from pengrade.release.convert.parts import Source, read_source
from pengrade.release.master.support_files import MAX_SUPPORT_BYTES

_TEXT = (".py", ".ipynb", ".md", ".txt", ".html", ".sql", ".tex")
# In a string, or in a Markdown link.
_OUTSIDE = re.compile(r"""["'(]((?:\./)?\.\./[^"'(){\n]*)""")


@dataclass
class Files:
    handout: dict[str, bytes] = field(default_factory=dict)
    # Those with a solution or a hidden test in them.
    secret: dict[str, bytes] = field(default_factory=dict)
    # The assignment's other graded notebooks, each of which is a homework of its own.
    siblings: list[str] = field(default_factory=list)

    def listed(self, names: dict[str, bytes]) -> list[str]:
        """For the config: a folder by its name, where all that it holds goes the same way."""
        tops = [
            {PurePosixPath(name).parts[0] for name in each} for each in (self.handout, self.secret)
        ]
        whole = tops[0] ^ tops[1]
        return sorted({top if (top := name.partition("/")[0]) in whole else name for name in names})


def files_for(source: Source, course: Course, notes: list[str]) -> Files:
    folder, files = source.path.parent, Files()
    own = (source.path.name, CONFIG_FILE, course["autotest_filename"], "pengrade.toml")
    in_course = (
        course.root and folder.resolve().parent.name == Path(course["source_directory"]).name
    )
    tops = None if source.has_folder or in_course else _mentioned(source, notes)
    paths = {
        name: path
        for path in course.files_in(folder, tops)
        if (name := path.relative_to(folder).as_posix()) not in own
    }
    if sum(path.stat().st_size for path in paths.values()) > MAX_SUPPORT_BYTES:
        raise PengradeError(
            f"The files beside it are over the limit of {MAX_SUPPORT_BYTES >> 20} MB. "
            "Move away those that students do not need."
        )
    openings = [course[f"begin_{kind}_delimeter"].encode() for kind in ("solution", "test")]
    for name, path in paths.items():
        content = path.read_bytes()
        if path.suffix == ".ipynb" and _is_graded(path):
            files.siblings.append(name)
        elif path.suffix in _TEXT and any(opening in content for opening in openings):
            files.secret[name] = content
            notes.append(f"{name} holds solutions or hidden tests, so students do not get it.")
        else:
            files.handout[name] = content
    notes += [
        f"Cell {number} names {name}, which is outside the notebook's folder and was not copied. "
        "To hand it out, move it into that folder, correct the path and import again."
        for number, cell in enumerate(source.cells, start=1)
        for name in dict.fromkeys(_OUTSIDE.findall(cell["source"]))
        if os.path.exists(folder / name)
    ]
    return files


def _mentioned(source: Source, notes: list[str]) -> set[str]:
    """A lone notebook may lie among anything, so it takes only what it or its modules name."""
    text = "\n".join(cell["source"] for cell in source.cells)
    others = {path for path in source.path.parent.iterdir() if not path.name.startswith(".")}
    found: set[Path] = set()
    while named := {path for path in others - found if _is_named(path, text)}:
        found |= named
        modules = (path for path in named if path.suffix == ".py" and path.is_file())
        text = "\n".join(path.read_text(errors="replace") for path in modules)
    if any(path.is_file() and path.suffix != ".ipynb" for path in others - found):
        notes.append(
            "Only the files that the notebook names were copied. Import its folder for the rest."
        )
    return {path.name for path in found}


def _is_named(path: Path, text: str) -> bool:
    name, stem = re.escape(path.name), re.escape(path.stem)
    imported = rf"\b(from +|import +([\w. ]+, *)*){stem}\b"
    if path.is_dir():
        return bool(re.search(rf"""{imported}|(?<![\w-]){name}[/\\]|["']{name}["']""", text))
    spelt = rf"(?<![\w-]){name}(?!\w)"
    return bool(re.search(f"{spelt}|{imported}" if path.suffix == ".py" else spelt, text))


def _is_graded(path: Path) -> bool:
    try:
        return read_source(path).format != "plain"
    except PengradeError:
        # It cannot be shown to be free of solutions.
        return True
