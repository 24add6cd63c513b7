"""Turn `### AUTOTEST` lines into assertions, with the values that the solution gives.

The solution runs in a process of its own, which is this module as a program.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import yaml
from jinja2.sandbox import SandboxedEnvironment

from pengrade.errors import PengradeError
from pengrade.release.convert.nbgrader.course import Course
from pengrade.system.files import write_files

MOST_SECONDS = 600


class _Check(msgspec.Struct):
    test: str
    fail: str


class _Templates(msgspec.Struct):
    dispatch: str
    normalize: str
    check: str
    templates: dict[str, list[_Check]]
    setup: str = ""
    hash: str = ""


class _Request(msgspec.Struct):
    # The code of every cell by its place, in order.
    sources: dict[str, str]
    templates: _Templates
    delimiter: str
    hashed_delimiter: str


def has_autotest(source: str, delimiter: str) -> bool:
    return any(line.lstrip().startswith("#") and delimiter in line for line in source.split("\n"))


def with_autotests_written(
    sources: dict[str, str], folder: Path, files: dict[str, bytes], course: Course
) -> dict[str, str]:
    templates = _templates(folder, course)
    request = _Request(sources, templates, course["autotest_delimiter"], course["hashed_delimiter"])
    with tempfile.TemporaryDirectory() as name:
        work, reply = Path(name, "work"), Path(name, "reply.json")
        work.mkdir()
        write_files(work, files)
        settings = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__, reply],
                input=msgspec.json.encode(request),
                cwd=work,
                env=os.environ | settings | {"MPLBACKEND": "agg", "IPYTHONDIR": name},
                capture_output=True,
                timeout=MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise PengradeError(
                f"Its autotests need the solution's values, which took over {MOST_SECONDS} seconds."
            ) from None
        if not reply.exists():
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise PengradeError(f"Its autotests need the solution's values. {cause}")
        return msgspec.json.decode(reply.read_bytes(), type=dict[str, str])


def _templates(folder: Path, course: Course) -> _Templates:
    name = course["autotest_filename"]
    for path in (folder / name, (course.root or folder) / name):
        if path.is_file():
            try:
                kernels = msgspec.convert(yaml.safe_load(path.read_bytes()), dict[str, Any])
                return msgspec.convert(kernels.get("python3", kernels.get("python")), _Templates)
            except (yaml.YAMLError, msgspec.ValidationError) as error:
                raise PengradeError(
                    f"{path} has no usable templates for Python: {error}."
                ) from None
    raise PengradeError(f"It has autotests, so put the course's {name} beside it.")


class _Writer:
    def __init__(self, request: _Request) -> None:
        from IPython.core.interactiveshell import InteractiveShell

        self._request, self._templates = request, request.templates
        self._shell: Any = InteractiveShell.instance()
        # `%matplotlib inline` asks for an event loop, which this shell lacks.
        vars(self._shell)["enable_gui"] = lambda _gui=None: None
        self._first_error = ""

    def cell(self, place: str, source: str) -> str:
        lines: list[str] = []
        done = 0
        for line in source.split("\n"):
            if not has_autotest(line, self._request.delimiter):
                lines.append(line)
                continue
            before, _, snippets = line.partition(self._request.delimiter)
            is_hashed = self._request.hashed_delimiter in before
            # The usual set-up only imports the hash function.
            if self._templates.setup and (is_hashed or "hashlib" not in self._templates.setup):
                lines.append(self._templates.setup)
            self._run(place, lines[done:])
            for snippet in filter(None, map(str.strip, snippets.split(";"))):
                salt = hashlib.sha256(f"{place}{snippet}".encode()).hexdigest()[:5]
                try:
                    lines += self._assertions(snippet, salt if is_hashed else "")
                except Exception as error:
                    sys.exit(f"In {place}, `{snippet}` raises {error!r}.{self._first_error}")
            done = len(lines)
        self._run(place, lines[done:])
        return "\n".join(lines)

    def _run(self, place: str, lines: list[str]) -> None:
        if error := self._shell.run_cell("\n".join(lines)).error_in_exec:
            self._first_error = self._first_error or f" Before that, {place} raised {error!r}."

    def _assertions(self, snippet: str, salt: str) -> list[str]:
        templates, assertions = self._templates, []
        kind = self._shown(_filled(templates.dispatch, snippet=snippet))
        for check in templates.templates.get(kind) or templates.templates["default"]:
            code = _filled(templates.normalize, snippet=_filled(check.test, snippet=snippet))
            if salt:
                code = _filled(templates.hash, snippet=code, salt=salt)
            message = _filled(check.fail, snippet=snippet).replace('"', '\\"')
            value = self._shown(code)
            assertions.append(_filled(templates.check, snippet=code, value=value, message=message))
        return assertions

    def _shown(self, code: str) -> str:
        """Its value as Jupyter shows it, fit to stand between double quotes."""
        from IPython.lib.pretty import pretty

        value = self._shell.ev(code)
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)[1:-1]
        return str(pretty(value))


def _filled(template: str, **values: str) -> str:
    return SandboxedEnvironment().from_string(template).render(values)


if __name__ == "__main__":
    _request = msgspec.json.decode(sys.stdin.buffer.read(), type=_Request)
    _reply, _writer = Path(sys.argv[1]), _Writer(_request)
    sys.path.insert(0, "")
    _written = {place: _writer.cell(place, source) for place, source in _request.sources.items()}
    _reply.write_bytes(msgspec.json.encode(_written))
