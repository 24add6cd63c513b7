"""Replace generated folders all together or not at all, and never anyone else's folder."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.release.master.file import notebook_name
from pengrade.release_files import MANIFEST
from pengrade.system.files import write_files


def check_replaceable(master: Path, output: Path, handout: Path | None) -> None:
    """Refuse, before any work is done, to put a release in the place of something else."""
    released = (output / "autograder" / MANIFEST).is_file()
    targets = {output / "autograder": released, output / "student": released}
    if handout:
        targets[handout] = (handout / notebook_name(master)).is_file()
    if output.exists() and not output.is_dir():
        raise PengradeError(f"{output} is a file. Name a folder for the release.")
    for folder, generated in targets.items():
        if master.resolve().is_relative_to(folder.resolve()):
            raise PengradeError(
                f"The release would replace {folder}, which holds the master. Choose another place."
            )
        if folder.exists() and not generated and (folder.is_file() or any(folder.iterdir())):
            raise PengradeError(
                f"{folder} is not from `pengrade release`, so it is left alone. "
                "Move it away, or release to another folder."
            )


def replace_folders(folders: dict[Path, dict[str, bytes]]) -> None:
    """The first folder is the last to go and the first to come, as it marks the others as ours."""
    with ExitStack() as cleanup:
        stages = {}
        for folder, files in folders.items():
            folder = folder.resolve()
            folder.parent.mkdir(parents=True, exist_ok=True)
            # Beside its target, since a rename cannot cross file systems.
            stage = stages[folder] = Path(tempfile.mkdtemp(prefix=".release-", dir=folder.parent))
            cleanup.callback(shutil.rmtree, stage, ignore_errors=True)
            write_files(stage / "new", files)
        moves = [(folder, stages[folder] / "old") for folder in reversed(stages) if folder.exists()]
        moves += [(stage / "new", folder) for folder, stage in stages.items()]
        with ExitStack() as undo:
            for source, target in moves:
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()
