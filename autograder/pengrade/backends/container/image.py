"""Build the grading image, unless one of the same ingredients exists."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pengrade.backends.container.engine import ask, last_lines
from pengrade.backends.pins import PYTHON_VERSION, requirements_text
from pengrade.backends.source import digest, recipe_file, source_files
from pengrade.errors import PengradeError
from pengrade.records import Release
from pengrade.system.files import write_files


def ensure_image(engine: str, release: Release) -> str:
    """The image's name. Of the release, only its requirements go into it."""
    base = os.environ.get("PENGRADE_BASE_IMAGE") or f"python:{PYTHON_VERSION}-slim"
    context = source_files() | {
        "Dockerfile": recipe_file("Dockerfile"),
        "requirements.txt": requirements_text(release).encode(),
    }
    # Under localhost/, no engine will look for a missing image in a public registry.
    image = f"localhost/pengrade:{digest(base, context)}"
    if ask(engine, "image", "inspect", image).returncode:
        _build(engine, image, base, context)
    return image


def _build(engine: str, image: str, base: str, context: dict[str, bytes]) -> None:
    wheels = _wheels()
    print(f"Building the grading image from {base}. This happens once.", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="pengrade-image-") as folder:
        write_files(Path(folder), context)
        Path(folder, "wheels").mkdir()
        for wheel in wheels:
            shutil.copyfile(wheel, Path(folder, "wheels", wheel.name))
        options = ["--force-rm", "--tag", image, "--build-arg", f"BASE_IMAGE={base}"]
        built = subprocess.run(
            [engine, "build", *options, *(["--network", "none"] if wheels else []), folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    if built.returncode:
        raise PengradeError(
            "The grading image could not be built. It needs the base image and the homework's "
            "requirements, from the network or from PENGRADE_BASE_IMAGE and PENGRADE_WHEELS. "
            f"The build ended with:\n{last_lines(built.stdout)}"
        )


def _wheels() -> list[Path]:
    folder = os.environ.get("PENGRADE_WHEELS")
    wheels = sorted(Path(folder).glob("*.whl")) if folder else []
    if folder and not wheels:
        raise PengradeError(f"PENGRADE_WHEELS names {folder}, which holds no wheels.")
    return wheels
