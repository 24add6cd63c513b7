"""Read a stock Otter autograder zip as a release that has tests but no master."""

import re
import zipfile
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from pengrade.errors import PengradeError
from pengrade.notebooks.cases import packages_imported_by
from pengrade.notebooks.otter_tests import read_test_file
from pengrade.records import Limits, Question, Reach, StockRelease

# Without a master nothing says what students import, so warm up whichever of these are installed.
_USUAL_LIBRARIES = (
    "numpy",
    "pandas",
    "scipy.stats",
    "matplotlib.pyplot",
    "seaborn",
    "datascience",
    "plotly.express",
    "sklearn.cluster",
    "sklearn.linear_model",
    "sklearn.model_selection",
    "sklearn.neighbors",
    "sklearn.pipeline",
)
# With no solution to scale them from, they have to suit a heavy homework as they are.
_UNSCALED_LIMITS = Limits(step_seconds=20, submission_seconds=300)


class _Config(msgspec.Struct):
    assignment_name: str | None = None
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = None
    score_threshold: float | None = None
    show_hidden: bool = False
    lang: str = "python"
    plugins: list[object] = []
    grade_from_log: bool = False


class _Environment(msgspec.Struct):
    dependencies: list[str | dict[str, list[str]]] = []

    def pip_requirements(self) -> tuple[str, ...]:
        sections = (entry.get("pip", []) for entry in self.dependencies if isinstance(entry, dict))
        return tuple(line for lines in sections for line in lines if "otter-grader" not in line)


def read_otter_zip(path: Path) -> StockRelease:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
        config = msgspec.json.decode(members.get("otter_config.json", b"{}"), type=_Config)
        environment = msgspec.yaml.decode(members.get("environment.yml", b"{}"), type=_Environment)
    except (zipfile.BadZipFile, msgspec.DecodeError) as error:
        raise PengradeError(
            f"{path} is neither a release folder nor an Otter autograder zip ({error})."
        ) from error
    for setting, used in [
        ("lang: r", config.lang != "python"),
        ("plugins", config.plugins),
        ("grade_from_log", config.grade_from_log),
    ]:
        if used:
            raise PengradeError(f"{path} uses Otter's `{setting}`, which pengrade cannot honour.")
    questions = tuple(
        _guarded(read_test_file(name, members[name].decode("utf-8-sig")))
        for name in sorted(members, key=_natural_order)
        if re.fullmatch(r"tests/[^/]+\.py", name)
    )
    if not questions:
        raise PengradeError(
            f"{path} has no tests/ folder, so it is not a stock Otter autograder zip. "
            "For a release made by pengrade, name the release's folder."
        )
    imported = {name for q in questions for case in q.cases for name in packages_imported_by(case)}
    return StockRelease(
        name=config.assignment_name or path.stem.partition("-autograder")[0],
        questions=questions,
        assignment_name=config.assignment_name or "",
        seed=config.seed,
        seed_variable=config.seed_variable or "",
        points_possible=config.points_possible,
        score_threshold=config.score_threshold,
        show_hidden=config.show_hidden,
        requirements=environment.pip_requirements(),
        limits=_UNSCALED_LIMITS,
        preload=(*_USUAL_LIBRARIES, *sorted(imported - {"otter"})),
        files={
            name.removeprefix("files/"): content
            for name, content in members.items()
            if re.match("files/[^/]", name) and ".." not in PurePosixPath(name).parts
        },
    )


def _guarded(question: Question) -> Question:
    return replace(question, cases=tuple(replace(c, reach=Reach.GUARDED) for c in question.cases))


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
