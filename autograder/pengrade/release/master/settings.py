"""Read a master's assignment config and its pengrade.toml, and name what is not honoured."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from pengrade.records import Limits
from pengrade.release.master import otter_adapter
from pengrade.release.master.parts import Piece, Settings
from pengrade.release.master.plugins import may_change_grades
from pengrade.release.master.problems import Problems, nearest
from pengrade.release.master.yaml_config import DECISIVE, as_meant, fits, read_config

SETTINGS_FILE = "pengrade.toml"

_AS_TYPED = ("name", "python_version")
_PATHS = (list[str], "a list of paths, such as [data.csv]")
_INTEGER = (int, "a whole number")
_TEXT = (str, "text")
# The kinds that a setting's default does not show.
_KINDS: dict[str, tuple[Any, str]] = {
    "name": _TEXT,
    "environment": _TEXT,
    "requirements": (str | list[str], "a list of packages, or the path of a requirements file"),
    "files": _PATHS,
    "autograder_files": _PATHS,
    "student_files": _PATHS,
    "export_cell.files": _PATHS,
    "export_cell.instructions": _TEXT,
    "solutions_pdf": (bool | str, "true, false or filtered"),
    "python_version": (Annotated[str, msgspec.Meta(pattern=r"^3\.([6-9]|\d\d)")], 'like "3.12"'),
    "seed.variable": (Annotated[str, msgspec.Meta(pattern=r"^\w+$")], "a variable's name"),
    "seed.autograder_value": _INTEGER,
    "seed.student_value": _INTEGER,
    "seed": (bool, "a group of settings. For one number, write `generate: {seed: 42}`"),
    "generate.seed": _INTEGER,
    "generate.seed_variable": _TEXT,
    "generate.points_possible": (Annotated[float, msgspec.Meta(gt=0)], "a number above 0"),
    "generate.score_threshold": (Annotated[float, msgspec.Meta(ge=0, le=1)], "from 0 to 1"),
}
# The names that earlier versions of Otter had for settings that grades depend on.
_RENAMED = {"generate.points": "points_possible", "generate.threshold": "score_threshold"}
_DROPPED = ("variables", "colab", "exclude_conda_defaults", "test_files", "service")
_PLUGINS = ("plugins", "generate.plugins")
_NO_PDF = "pengrade makes no PDFs; written answers are marked in `pengrade review`"
_NO_UPLOAD = "pengrade uploads no PDFs and never logs in; mark written answers in `pengrade review`"
_OWN_REPORT = "pengrade shows public results at once, and hidden ones when they are published"
_NOT_HONOURED = {
    **dict.fromkeys(_PLUGINS, "pengrade runs no Otter plugins, and these change no grade"),
    "solutions_pdf": _NO_PDF,
    "template_pdf": _NO_PDF,
    "generate.pdf": _NO_PDF,
    "generate.filtering": _NO_PDF,
    "generate.pagebreaks": _NO_PDF,
    "generate.pdf_via_html": _NO_PDF,
    "generate.warn_missing_pdf": _NO_PDF,
    "generate.token": _NO_UPLOAD,
    "generate.course_id": _NO_UPLOAD,
    "generate.assignment_id": _NO_UPLOAD,
    "generate.use_submission_pdf": _NO_UPLOAD,
    "generate.submit_blank_pdf_on_export_failure": _NO_UPLOAD,
    "generate.show_stdout": _OWN_REPORT,
    "generate.show_all_public": _OWN_REPORT,
    "generate.force_public_test_summary": _OWN_REPORT,
    "generate.debug": "an error in one cell never stops pengrade's grading",
    "generate.autograder_dir": "the zip is made for Gradescope's /autograder",
    "generate.miniconda_path": "pengrade does not use conda",
    "run_tests": "pengrade always proves that the solution earns every point",
}
# These stay in the zip's environment.yml, which only stock Otter reads.
_OTTER_ONLY = {
    "environment": "pengrade does not use conda, and installs only what `requirements` lists",
    "python_version": "pengrade grades with the Python that it is installed in",
}


class _SettingsFile(msgspec.Struct, forbid_unknown_fields=True):
    in_process: bool = False
    limits: Limits = msgspec.field(default_factory=Limits)


@dataclass(frozen=True)
class _Source:
    """A config cell, or the `config_file` that it names."""

    folder: Path
    piece: Piece
    problems: Problems
    file: str = ""

    def name(self, path: str) -> str:
        return f"`{path}` in {self.file}" if self.file else f"`{path}`"


def read_settings(folder: Path, pieces: list[Piece], problems: Problems) -> Settings:
    config: dict[str, Any] = {}
    piece, defaults = None, otter_adapter.setting_defaults()
    for piece in (piece for piece in pieces if piece.marker == "assignment config"):
        own = read_config(piece.source, piece, problems, _AS_TYPED) or {}
        if file := own.pop("config_file", None):
            source = _Source(folder, piece, problems, str(file))
            _merge(config, _checked(_unless_set(_config_file(source), own), defaults, "", source))
        _merge(config, _checked(own, defaults, "", _Source(folder, piece, problems)))
    ours, chosen = _settings_file(folder / SETTINGS_FILE, problems)
    settings = Settings(piece, config, ours.limits, chosen, ours.in_process)
    _check_together(settings, pieces, problems)
    return settings


def _config_file(source: _Source) -> dict[str, Any]:
    try:
        text = (source.folder / source.file).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        source.problems.block(
            source.piece,
            f"`config_file` cannot be read: {error}.",
            "Name a UTF-8 YAML file, by its path from the master's folder.",
        )
        return {}
    return read_config(text, source.piece, source.problems, _AS_TYPED, source.file) or {}


def _unless_set(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """What the notebook overrides is never read, so it cannot be at fault."""
    kept = {key: value for key, value in shared.items() if key not in own}
    for key in shared.keys() & own.keys():
        if isinstance(shared[key], dict) and isinstance(own[key], dict):
            kept[key] = _unless_set(shared[key], own[key])
    return {key: kept[key] for key in shared if key in kept}


def _merge(config: dict[str, Any], later: dict[str, Any]) -> None:
    for key, value in later.items():
        if isinstance(value, dict) and isinstance(config.get(key), dict):
            _merge(config[key], value)
        else:
            config[key] = value


def _checked(
    config: dict[str, Any], defaults: dict[str, Any], prefix: str, source: _Source
) -> dict[str, Any]:
    """The settings that are well formed and honoured."""
    kept: dict[str, Any] = {}
    for key, value in config.items():
        path = f"{prefix}{key}"
        if key not in defaults:
            _report_unknown(str(key), path, [k for k in defaults if k not in config], source)
        elif isinstance(value, dict) and isinstance(defaults[key], dict):
            kept[key] = _checked(value, defaults[key], f"{path}.", source)
        elif value is None and path in ("init_cell", "export_cell"):
            kept[key] = False
        elif value is not None:
            value = _well_formed(path, value, defaults[key], source)
            if value == defaults[key] or (value is not None and _is_honoured(path, value, source)):
                kept[key] = value
    return {key: value for key, value in kept.items() if value is not None}


def _report_unknown(key: str, path: str, unset: list[str], source: _Source) -> None:
    if path in _DROPPED:
        cause = f"Otter has dropped the setting {source.name(path)}, so it has no effect."
        source.problems.warn(source.piece, cause, "Delete it.")
        return
    meant = _RENAMED.get(path) or nearest(key, unset)
    report = source.problems.block if _is_decisive(path, meant) else source.problems.warn
    fix = f"Write `{meant}`." if meant else "Delete it."
    report(source.piece, f"Otter has no setting {source.name(path)}.", fix)


def _is_decisive(path: str, key: str) -> bool:
    return key in DECISIVE and not path.startswith("export_cell.")


def _well_formed(path: str, value: Any, default: Any, source: _Source) -> Any:
    """The value to go on with, if there is one."""
    if not (isinstance(default, bool | dict) or path in _KINDS):
        return value
    group = ", or a group of settings" if isinstance(default, dict) else ""
    kind, words = _KINDS.get(path, (bool, f"true or false{group}"))
    if fits(as_meant(value, kind), kind):
        return as_meant(value, kind)
    cause, fix = f"{source.name(path)} cannot be {value!r}", f"It must be {words}."
    if _is_decisive(path, path.rpartition(".")[2]):
        source.problems.block(source.piece, f"{cause}.", fix)
    else:
        source.problems.warn(source.piece, f"{cause}, so it has its default.", fix)
    return None


def _is_honoured(path: str, value: Any, source: _Source) -> bool:
    """Leaving a setting out stops the release only where grades could then differ."""
    refused = ""
    if path == "generate.grade_from_log":
        refused = "pengrade grades the notebook, and never opens Otter's log"
    elif path in _PLUGINS and (names := may_change_grades(value, source.folder)):
        refused = f"pengrade runs no Otter plugins, and {', '.join(names)} may change grades"
    if refused:
        fix = "Delete the setting, or release this master with `otter assign`."
        source.problems.error(source.piece, f"{source.name(path)} is not honoured: {refused}.", fix)
    elif reason := _NOT_HONOURED.get(path) or _OTTER_ONLY.get(path):
        source.problems.warn(source.piece, f"{source.name(path)} is not honoured: {reason}.")
    return not refused and path not in _NOT_HONOURED


def _check_together(settings: Settings, pieces: list[Piece], problems: Problems) -> None:
    place = settings.piece
    if settings.config.get("seed") in (True, False):
        del settings.config["seed"]
    try:
        otter_adapter.check_settings(settings.config)
    except ValueError as error:
        problems.block(place, f"Otter rejects the config: {error}.", "Correct that setting.")
    if settings.get("generate.lang", "python") != "python":
        problems.block(place, "R (`generate.lang`) is not honoured.", "Use `otter assign`.")
    if settings.get("runs_on") == "colab" and not settings.get("tests.files"):
        problems.error(
            place,
            "Colab cannot read tests in a notebook's metadata.",
            "Add `tests: {files: true}`.",
        )
    seed = settings.get("seed", {})
    if seed and not {"variable", "autograder_value"} <= seed.keys():
        cause = "`seed` is incomplete, so it sets no seed for grading."
        problems.warn(place, cause, "Give its variable and autograder_value.")
        seed.pop("autograder_value", None)
    unseeded = "autograder_value" not in seed and settings.get("generate.seed") is None
    for piece in pieces:
        if unseeded and piece.block != "tests" and otter_adapter.needs_seed(piece.node):
            problems.error(
                piece,
                "This cell has a `# SEED` line, but grading sets no seed.",
                "Add `generate: {seed: 42}`, with the same number, to the assignment config.",
            )
        if piece.block != "tests" and not otter_adapter.has_sound_plugin_blocks(piece.source):
            problems.block(
                piece,
                "Otter cannot read this cell's plugin block.",
                "Put `plugin: NAME` between `# BEGIN PLUGIN` and `# END PLUGIN`, or delete it.",
            )


def _settings_file(path: Path, problems: Problems) -> tuple[_SettingsFile, frozenset[str]]:
    """Also the names of the limits that it sets."""
    if not path.is_file():
        return _SettingsFile(), frozenset()
    keys = ", ".join(Limits.__struct_fields__)
    fix = (
        "It may begin with `in_process = true`, and hold one table, `[limits]`, "
        f"with numbers above 0 for {keys}."
    )
    try:
        typed = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        found = msgspec.convert(typed, _SettingsFile)
    except (ValueError, msgspec.ValidationError) as error:
        problems.error(None, f"{path.name} cannot be read: {error}.", fix)
        return _SettingsFile(), frozenset()
    for key, value in msgspec.structs.asdict(found.limits).items():
        if not 0 < value < float("inf"):
            problems.error(None, f"{path.name} sets `{key}` to {value}.", fix)
            return _SettingsFile(), frozenset()
    return found, frozenset(typed.get("limits", ()))
