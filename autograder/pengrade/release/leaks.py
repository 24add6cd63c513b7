"""The last check: search the finished handout for solutions and hidden tests.

One line proves little, as worked examples and helpers share lines with answers. A leak is all of an
answer cell's withheld lines, a model answer or a hidden test, in one place. Nearly all is enough
where the author would not have seen it.
"""

import ast
import base64
import binascii
import bz2
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any, Literal

from pengrade.notebooks.modules import members_of, source_of
from pengrade.records import AnswerFile
from pengrade.release.master import otter_adapter
from pengrade.release.master.parts import CaseCell, Master, Piece, QuestionBlock
from pengrade.release.master.problems import Problems, how_to_allow
from pengrade.release.master.support_files import MAX_SUPPORT_BYTES

# Without these, text reads the same when indented, requoted, escaped as JSON or saved as UTF-16.
_NOISE = b" \t\r\n\"'\\\0" + bytes(range(128, 256))
_SHARE = 0.8
# Sizes in characters, noise aside.
_SHORTEST_NAMED, _SHORTEST_LINE, _SHORTEST_PASSAGE = 12, 25, 40
_ARCHIVE_DEPTH = 4
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_UNREADABLE = (tarfile.TarError, lzma.LZMAError, zlib.error, OSError, EOFError, RuntimeError)
# These markers give a master away, this one or another, however short its tests are.
_MASTERS_TESTS = re.compile(rb"BEGINHIDDENTESTS|(?s:\A(?=.*BEGINQUESTION).*BEGINTESTS)")
# How a .pyc file of any Python 3 begins.
_COMPILED = re.compile(rb"(?s).[\x0b-\x1f]\r\n[\0-\3]\0\0\0")


@dataclass(frozen=True)
class _Secret:
    # None for an answer in a file.
    piece: Piece | None
    what: str
    lines: list[bytes]
    # Text that ties the lines to this very question: `def name(` or `name=`, for a tested name.
    labels: list[bytes]
    # A whole file, which only counts with every line, as its blank has most of them.
    is_whole: bool = False


@dataclass(frozen=True)
class _Place:
    name: str
    text: bytes
    # The author has seen "prose" and "code", and may repeat a line there on purpose.
    kind: Literal["prose", "code", "unseen"] = "unseen"
    # The master's cells that it is made from, each with its share of the text.
    cells: tuple[tuple[Piece, bytes], ...] = ()
    is_compiled: bool = False


def check_handout(master: Master, handout: dict[str, bytes], problems: Problems) -> None:
    secrets = [secret for question in master.questions for secret in _secrets(question)]
    secrets += [secret for file in master.support.answers for secret in _file_secrets(file)]
    for name, content in handout.items():
        if name.lower().endswith(".toml") and re.search(rb"\[\[(wrong|right)]]", content):
            problems.error(
                master.settings.piece,
                f"{name} is a catalogue of answers, yet `files` hands it to students.",
                "List only the files that students need.",
            )
    for place in map(_without_allowed_cells, _places(master, handout)):
        if not place.cells and _MASTERS_TESTS.search(place.text):
            problems.error(
                master.settings.piece,
                f"Students would get {place.name}, which has a master's tests in it.",
                "List only the files that students need, and keep tests in the master's own cells.",
            )
        for secret in secrets:
            if _holds(place, secret):
                _report(secret, place, problems)
        for file in master.support.answers:
            if place.is_compiled and _squeezed(PurePosixPath(file.name).name) in place.text:
                cause = f"Students could read the solved {file.name}, compiled, in {place.name}."
                problems.error(None, cause, "Remove that copy.")


def _without_allowed_cells(place: _Place) -> _Place:
    cells = tuple((piece, text) for piece, text in place.cells if not piece.is_shown_on_purpose)
    if cells == place.cells:
        return place
    return replace(place, text=b"".join(text for _, text in cells), cells=cells)


def _holds(place: _Place, secret: _Secret) -> bool:
    # An answer often repeats a worked example with one line changed.
    share = _SHARE if place.kind == "unseen" and not secret.is_whole else 1
    allowance = (1 - share) * sum(map(len, secret.lines))
    for line in secret.lines:
        if line not in place.text:
            allowance -= len(line)
            if allowance < 0:
                return False
    return True


def _report(secret: _Secret, place: _Place, problems: Problems) -> None:
    size = sum(map(len, secret.lines))
    is_prose = secret.piece is not None and secret.piece.kind != "code"
    passage = size >= _SHORTEST_PASSAGE and (len(secret.lines) > 1 or is_prose)
    named = place.kind != "prose" and any(label in place.text for label in secret.labels)
    cause = f"Students could read this {secret.what} in {place.name}."
    fix = "Remove or change that copy."
    if place.cells:
        piece, _ = max(place.cells, key=lambda cell: sum(line in cell[1] for line in secret.lines))
        cause = f"Students could read this {secret.what} in cell {piece.number}"
        cause += ", which is a public test." if piece.block == "tests" else "."
        fix += f" {how_to_allow(piece)}"
    if passage or named or (size >= _SHORTEST_LINE and place.kind == "unseen"):
        problems.error(secret.piece, cause, fix)
    elif size >= _SHORTEST_LINE:
        problems.warn(secret.piece, cause, "If that is not meant, change that copy.")


def _secrets(question: QuestionBlock) -> Iterator[_Secret]:
    tested = question.tested_words
    found = []
    for piece in question.inside("solution", "code"):
        source = otter_adapter.without_ignored_lines(piece.source)
        shown = set(_code_lines(otter_adapter.without_solutions(source)))
        lines = [line for line in _code_lines(source) if line not in shown]
        labels = [f"def{name}(" for name in re.findall(r"def (\w+)\(", source) if name in tested]
        assigned = (re.match(rb"(\w+)=", line) for line in lines)
        labels += [name[0].decode() for name in assigned if name and name[1].decode() in tested]
        found.append(_Secret(piece, "solution", lines, [_squeezed(label) for label in labels]))
    for piece in question.inside("solution", "markdown"):
        if otter_adapter.INCLUDE_TAG not in piece.tags:
            lines = list(filter(None, map(_squeezed, piece.source.split("\n"))))
            found.append(_Secret(piece, "model answer", lines, []))
    # Hidden tests often share their set-up with public ones.
    public = {line for case in question.cases if not case.hidden for line in _code_lines(case.code)}
    for case in (case for case in question.cases if case.hidden):
        tree = ast.parse(case.code)
        if isinstance(tree.body[0], ast.FunctionDef) and len(tree.body) <= 2:
            tree.body = tree.body[0].body
        # As typed, and as Otter rewrites it.
        for code in (case.code, ast.unparse(tree)):
            lines = [line for line in _code_lines(code) if line not in public]
            if not public or any(b"assert" in line or b"==" in line for line in lines):
                found.append(_Secret(case.piece, "hidden test", lines, []))
    return (secret for secret in found if sum(map(len, secret.lines)) >= _SHORTEST_NAMED)


def _file_secrets(file: AnswerFile) -> Iterator[_Secret]:
    """Each answer in it, and all of it, since the answers may be too short to know again."""
    if file.is_starter:
        return iter(())
    source, blank = source_of(file.solution), source_of(file.handout or b"")
    shown = set(_code_lines(blank))
    whole = _code_lines(source) if file.name.endswith(".py") else [_squeezed(file.solution)]
    found = []
    if not shown.issuperset(whole):
        found.append(_Secret(None, f"solved {file.name}", whole, whole[:1], is_whole=True))
    parts = {part.name for part in file.parts}
    given = {member.name: _code_lines(member.text) for member in members_of(blank)}
    for member in members_of(source) if parts else ():
        if (member.statement.is_definition and member.name not in given) or member.name in parts:
            own = member.name.rpartition(".")[2]
            lines = [
                line for line in _code_lines(member.text) if line not in given.get(member.name, ())
            ]
            # The blank has the `def` line too, so that ties nothing to the answer there.
            labels = [_squeezed(f"def{own}(")] if shown.isdisjoint(lines) else []
            what = f"solution to `{member.name}` ({file.name}, line {member.first_line})"
            found += [] if member.is_header else [_Secret(None, what, lines, labels)]
    return (secret for secret in found if sum(map(len, secret.lines)) >= _SHORTEST_NAMED)


def _code_lines(source: str) -> list[bytes]:
    code = re.sub(r"(?m)(^|\s)#.*|#\s?SOLUTION.*|^\s*(import|from) [\w.]+( .*|,.*)?$", "", source)
    lines = {_squeezed(line) for line in code.split("\n")}
    return sorted(lines - {b"", b"...", b";"}, key=lambda line: (-len(line), line))


def _places(master: Master, handout: dict[str, bytes]) -> Iterator[_Place]:
    pieces = {piece.node.id: piece for piece in master.pieces}
    public = {question.name: _public_tests(question) for question in master.questions}
    for name, content in handout.items():
        if name == master.notebook_name:
            yield from _notebook_places(json.loads(content), pieces, public)
        elif name in master.support.student and name.lower().endswith(".py"):
            yield _Place(name, _squeezed(content), "code")
        elif name in master.support.handout:
            yield from _file_places(name, content, _ARCHIVE_DEPTH)
        else:
            cells = public.get(name.removeprefix("tests/").removesuffix(".py"), ())
            yield _Place(f"the public tests ({name})", _squeezed(content), "code", cells)


def _public_tests(question: QuestionBlock) -> tuple[tuple[Piece, bytes], ...]:
    def text(case: CaseCell) -> bytes:
        code = ast.unparse(ast.parse(case.code))
        return _squeezed(f"{code}{case.expected}{case.success_message}{case.failure_message}")

    return tuple((case.piece, text(case)) for case in question.cases if not case.hidden)


def _notebook_places(
    notebook: dict[str, Any],
    pieces: dict[str, Piece],
    public: dict[str, tuple[tuple[Piece, bytes], ...]],
) -> Iterator[_Place]:
    tests = notebook["metadata"].get("otter", {}).pop("tests", {})
    for name, test in tests.items():
        yield _Place(f"the public tests of {name}", _squeezed(_json(test)), "code", public[name])
    yield _Place("the notebook's metadata", _squeezed(_json(notebook["metadata"])))
    for cell in notebook["cells"]:
        piece, source = pieces.get(cell["id"]), "".join(cell.pop("source"))
        name, text = (
            f"cell {piece.number}" if piece else "a cell that Otter adds",
            _squeezed(source),
        )
        cells = ((piece, text),) if piece else ()
        yield _Place(name, text, "code" if cell["cell_type"] == "code" else "prose", cells)
        yield _Place(f"an HTML comment in {name}", _squeezed(" ".join(_html_comments(source))))
        yield _Place(f"the metadata, outputs or attachments of {name}", _squeezed(_json(cell)))
        for file, bundle in cell.get("attachments", {}).items():
            for data in bundle.values():
                with suppress(binascii.Error, TypeError, ValueError):
                    content = base64.b64decode("".join(data))
                    yield from _file_places(f"{file}, attached to {name}", content, _ARCHIVE_DEPTH)


def _file_places(name: str, content: bytes, depth: int) -> Iterator[_Place]:
    yield _Place(name, _squeezed(content), is_compiled=bool(_COMPILED.match(content)))
    if not depth:
        return
    # An archive that cannot be opened here has been searched as it is, above.
    with suppress(zipfile.BadZipFile, *_UNREADABLE):
        for start, opener in _COMPRESSIONS.items():
            if content.startswith(start):
                unpacked = opener(io.BytesIO(content)).read(MAX_SUPPORT_BYTES)
                yield from _file_places(name, unpacked, depth - 1)
        if content[257:262] == b"ustar":
            with tarfile.open(fileobj=io.BytesIO(content)) as tar:
                for each in tar:
                    if each.isfile() and (stream := tar.extractfile(each)):
                        # Its plain text has been searched above, but not what is packed again.
                        inner = stream.read(MAX_SUPPORT_BYTES)
                        places = _file_places(f"{each.name} in {name}", inner, depth - 1)
                        yield from (p for n, p in enumerate(places) if n or p.is_compiled)
        elif content.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            for member in archive.namelist():
                unpacked = archive.open(member).read(MAX_SUPPORT_BYTES)
                yield from _file_places(f"{member} in {name}", unpacked, depth - 1)


def _html_comments(source: str) -> list[str]:
    return [text.partition("-->")[0] for text in source.split("<!--")[1:]]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _squeezed(text: str | bytes) -> bytes:
    return (text.encode() if isinstance(text, str) else text).translate(None, _NOISE)
