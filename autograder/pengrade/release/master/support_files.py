"""Read the files that a master's config names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import yaml

from pengrade.release.master.parts import Piece, Settings, SupportFiles
from pengrade.release.master.problems import Problems, nearest
from pengrade.release.master.yaml_config import fits

MAX_SUPPORT_BYTES = 500 * 2**20

# Tools leave these in folders. They differ from run to run, and hold old copies of solutions.
_LITTER = {"__pycache__", ".ipynb_checkpoints", ".git", ".DS_Store", "Thumbs.db", ".OTTER_LOG"}
_NESTED_FILE = re.compile(r"(?m)^(?:(-r|--requirement)|-c|--constraint)[ =]*(\S+).*")


class _CondaEnvironment(msgspec.Struct):
    dependencies: list[str | dict[str, list[str]]]


def read_support_files(
    folder: Path, settings: Settings, pieces: list[Piece], problems: Problems
) -> SupportFiles:
    keys = ("files", "autograder_files", "student_files")
    listed = [dict(_listed(folder, key, settings, problems)) for key in keys]
    if sum(path.stat().st_size for paths in listed for path in paths.values()) > MAX_SUPPORT_BYTES:
        problems.block(
            settings.piece,
            f"The support files are over the limit of {MAX_SUPPORT_BYTES // 2**20} MB.",
            "List only the files that the homework reads.",
        )
        return SupportFiles({}, {}, {}, {})
    handout, secret, student = (
        {name: path.read_bytes() for name, path in sorted(paths.items())} for paths in listed
    )
    code = "\n".join(p.source for p in pieces if p.kind == "code" and p.block != "tests")
    for name in sorted(handout.keys() & secret.keys()):
        del secret[name]
        # A file that the notebook itself reads or imports is no secret.
        module = re.escape(name.removesuffix(".py"))
        used = rf"""(?m)^[^#\n]*(['"](\./)?{re.escape(name)}['"]|(import|from) {module}\b)"""
        report = problems.warn if re.search(used, code) else problems.error
        report(
            settings.piece,
            f"{name} is in `autograder_files`, yet `files` hands it to students.",
            "Keep it in one list, outside any folder that the other names.",
        )
    return SupportFiles(handout, secret, student, _environment(folder, settings, problems))


def requirements(support: SupportFiles) -> tuple[str, ...]:
    lines = support.environment.get("requirements.txt", b"").decode().splitlines()
    return tuple(filter(None, (f" {line}".partition(" #")[0].strip() for line in lines)))


def _listed(
    folder: Path, key: str, settings: Settings, problems: Problems
) -> Iterator[tuple[str, Path]]:
    for entry in settings.get(key, []):
        relative = Path(os.path.relpath(folder / entry.replace("\\", "/"), folder))
        path, outside = folder / relative, ".." in relative.parts
        if path.is_dir():
            # Otter gives a folder from elsewhere its bare name.
            name = Path(path.resolve().name) if outside else relative
            yield from (((name / file).as_posix(), path / file) for file in _walk(path))
        elif not path.is_file():
            _missing(key, entry, path, settings, problems)
        elif outside:
            problems.block(
                settings.piece,
                f"`{key}` names {entry}, which is outside the master's folder.",
                "Copy or link it into that folder, and use the same path in the notebook.",
            )
        else:
            yield relative.as_posix(), path


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        folders[:] = [
            name
            for name in folders
            if name not in _LITTER and not here.resolve().is_relative_to((here / name).resolve())
        ]
        for name in files:
            if name not in _LITTER and (here / name).is_file():
                yield (here / name).relative_to(folder)


def _environment(folder: Path, settings: Settings, problems: Problems) -> dict[str, bytes]:
    files = {}
    for key, name in [("requirements", "requirements.txt"), ("environment", "environment.yml")]:
        value = settings.get(key)
        if not value:
            continue
        if isinstance(value, list):
            files[name] = "\n".join(value).encode()
            continue
        try:
            text = (folder / value).read_text(encoding="utf-8-sig")
            if key == "requirements":
                text = _with_nested_files(text, [folder / value], settings, problems)
            elif not fits(yaml.safe_load(text), _CondaEnvironment):
                cause = f"{value} has no list of `dependencies`, so it is left out."
                problems.warn(settings.piece, cause)
                continue
            files[name] = text.encode()
        except OSError:
            _missing(key, value, folder / value, settings, problems)
        except (ValueError, yaml.YAMLError) as error:
            problems.block(
                settings.piece,
                f"{value} cannot be used: {error}.",
                "Make it one complete UTF-8 file.",
            )
    return files


def _with_nested_files(
    text: str, within: list[Path], settings: Settings, problems: Problems
) -> str:
    """Only one requirements file is released, so it takes in those that it names."""

    def contents(line: re.Match[str]) -> str:
        path = (within[-1].parent / line[2]).resolve()
        if line[1] and path.is_file() and path not in within:
            nested = path.read_text(encoding="utf-8-sig")
            return _with_nested_files(nested, [*within, path], settings, problems)
        problems.warn(settings.piece, f"`{line[0]}` in {within[-1].name} is left out.")
        return ""

    return _NESTED_FILE.sub(contents, text)


def _missing(key: str, entry: str, path: Path, settings: Settings, problems: Problems) -> None:
    beside = {file.name.lower(): file.name for file in path.parent.glob("*")}
    meant = beside.get(nearest(path.name, beside))
    problems.block(
        settings.piece,
        f"`{key}` names {entry}, which does not exist.",
        f"Did you mean {meant}?" if meant else "Give its path from the master's folder.",
    )
