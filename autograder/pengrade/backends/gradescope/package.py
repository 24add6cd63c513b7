"""Turn Otter's autograder zip into one that runs pengrade, and that `otter run` still takes."""

from pengrade.backends.gradescope.results import results_json
from pengrade.backends.pins import PYTHON_VERSION, requirements_text
from pengrade.backends.source import source_files
from pengrade.records import ProvedRelease, Result
from pengrade.release_files import MANIFEST, content_of, manifest_bytes

SCRIPTS = ("setup.sh", "run_autograder")
_OTTER_SETUP = ("environment.yml", "run_otter.py")


def zip_members(release: ProvedRelease, otter_members: dict[str, bytes]) -> dict[str, bytes]:
    source = source_files()
    # Not in files/, which Otter copies to where students can read it.
    saved = {name: content_of(file) for name, file in release.support_files.items()}
    saved[MANIFEST] = manifest_bytes(release)
    return {
        **{name: data for name, data in otter_members.items() if name not in _OTTER_SETUP},
        **source,
        **{name: source[f"pengrade/backends/gradescope/{name}"] for name in SCRIPTS},
        **{f"release/{name}": data for name, data in saved.items()},
        "python-version.txt": f"{PYTHON_VERSION}\n".encode(),
        "pinned-requirements.txt": requirements_text(release).encode(),
        "unfinished.json": results_json(release, Result("fault")),
    }
