"""Run the demo's solution once, for the outputs that a student's saved notebook would hold."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from pengrade.errors import PengradeError
from pengrade.grading.master_notebooks import solved_submission
from pengrade.records import ProvedRelease
from pengrade.system.files import write_files

Outputs = list[dict[str, Any]]


def solution_outputs(release: ProvedRelease) -> list[Outputs]:
    """Each cell's outputs, in nbformat's shape. A Jupyter kernel would take seconds longer."""
    sources = [
        cell.source
        if cell.kind == "code" and original.role != "otter" and "import otter" not in cell.source
        else ""
        for original, cell in zip(release.cells, solved_submission(release).cells, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), release.files)
        settings = {"PLOTLY_RENDERER": "plotly_mimetype", "IPYTHONDIR": folder}
        run = subprocess.run(
            [sys.executable, "-m", __name__],
            input=json.dumps(sources).encode(),
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
        )
    if run.returncode:
        raise PengradeError(
            f"The demo's solution did not run:\n{run.stderr.decode(errors='replace')}"
        )
    outputs: list[Outputs] = json.loads(run.stdout)
    return outputs


def _run_cells(sources: list[str]) -> list[Outputs]:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    shell = InteractiveShell.instance()
    saved: list[Outputs] = []
    for source in sources:
        with capture_output() as captured:
            shell.run_cell(source).raise_error()
        printed = {"output_type": "stream", "name": "stdout", "text": captured.stdout}
        shown: Outputs = [
            {"output_type": "display_data", "data": output.data, "metadata": {}}
            for output in captured.outputs
        ]
        saved.append([printed, *shown] if captured.stdout else shown)
    return saved


if __name__ == "__main__":
    print(json.dumps(_run_cells(json.load(sys.stdin))))
