"""A course around the demo's homework, for `pengrade serve`."""

import shlex
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

from pengrade.classroom.site.links_file import link_to, write_links
from pengrade.classroom.standing.course_file import FILE_NAME, read_course
from pengrade.system.files import write_files

FOLDER_NAME = "course"
_TO_HAND_IN = "to-hand-in"
_SETTINGS = """\
name = "Demo course"
timezone = "UTC"
roster = "roster.csv"

[staff]
ta = {{ name = "TA 1", role = "ta" }}

[homeworks.{homework}]
due = {due} 23:59:00
feedback = "hints"
"""


def make_demo_course(demo: Path, homework: str, size: int, notebooks: dict[str, bytes]) -> None:
    """With copies of the release and the grades. The last of its students has handed in nothing."""
    folder = demo / FOLDER_NAME
    rows = (f"student{number:03},Student {number:03}\n" for number in range(1, size + 1))
    texts = {
        FILE_NAME: _SETTINGS.format(homework=homework, due=date.today() + timedelta(days=14)),
        "roster.csv": "ID,Name\n" + "".join(rows),
    }
    # A rerun keeps whatever was done on the site.
    write_files(
        folder, {n: text.encode() for n, text in texts.items() if not (folder / n).exists()}
    )
    write_files(folder / _TO_HAND_IN, notebooks)
    for source, copy in (("release", folder / "dist"), ("grades", folder / "grades")):
        if not (copy / homework).exists():
            shutil.copytree(demo / source, copy / homework)


def invitation(demo: Path) -> str:
    folder = demo / FOLDER_NAME
    course = read_course(folder)
    tokens, _ = write_links(course, folder / "links.csv")
    last = {account.role: link_to(course, token) for account, token in tokens.items()}
    roles = {"student": "a student", "ta": "a TA", "instructor": "the instructor"}
    return "\n".join(
        [
            "The course site has a copy of this class. Start it with\n",
            f"    cd {shlex.quote(folder.as_posix())} && {_command()} serve\n",
            *(f"  As {who:<16}{last[role]}" for role, who in roles.items() if role in last),
            f"\nAs the student, hand in {(folder / _TO_HAND_IN).as_posix()}/first-try.ipynb, "
            "and then mended.ipynb.",
            "To be two people at once, open one link in a private window.",
        ]
    )


def _command() -> str:
    """One that works from any folder: `make demo` leaves pengrade off the PATH."""
    script = Path(sys.executable).with_name("pengrade")
    if shutil.which("pengrade") == str(script):
        return "pengrade"
    return shlex.join([str(script)] if script.is_file() else [sys.executable, "-m", "pengrade"])
