"""Run the demo's master once, for the outputs that a student's saved notebook would hold."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

_KERNEL_OPTIONS = [
    "--log-level=ERROR",
    # plotly imports jsonschema, which would spend a second on this optional URL grammar.
    "--IPKernelApp.exec_lines=import sys; sys.modules['rfc3987_syntax'] = None",
]


def saved_outputs(master: Path) -> dict[str, Any]:
    """Each code cell's outputs, by the id that the cell keeps in the handout."""
    notebook = nbformat.read(master, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "BEGIN TEST CONFIG" not in cell.source]
    # With no folder of kernels to choose from, Jupyter takes the Python that is running.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(master.parent, folder, dirs_exist_ok=True)
        settings = {"PLOTLY_RENDERER": "plotly_mimetype", "IPYTHONDIR": folder}
        client = NotebookClient(notebook, kernel, extra_arguments=_KERNEL_OPTIONS)
        client.execute(cwd=folder, env=os.environ | settings, cleanup_kc=True)
    return {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
