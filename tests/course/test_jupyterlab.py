"""A student's path, in a real browser: open the handout, fill in an answer, see its check pass."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers.commands import BIN

HOMEWORK = "hw02-knn"
TOKEN = "test-token"
PATIENCE_MS = 120_000


@pytest.fixture
def lab(release_folder, tmp_path):
    """JupyterLab on a copy of the handout, with the notebook renamed as students do."""
    folder = shutil.copytree(release_folder(HOMEWORK) / "student", tmp_path / "handout")
    (folder / f"{HOMEWORK}.ipynb").rename(folder / "my-copy.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / name) for name in private}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        f"--IdentityProvider.token={TOKEN}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen([BIN / "jupyter-lab", *options], cwd=folder, env=environment)
    try:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        yield folder, f"http://127.0.0.1:{port}/lab/tree/my-copy.ipynb?token={TOKEN}"
    finally:
        server.terminate()
        server.wait()


def go_to(page, index):
    page.evaluate(
        """async index => {
            const notebook = window.jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = index;
            await notebook.scrollToItem(index);
        }""",
        index,
    )
    return page.locator(".jp-Notebook .jp-Cell.jp-mod-active")


def command(page, name):
    page.evaluate("name => window.jupyterapp.commands.execute(name).then(() => null)", name)


def test_a_check_fails_on_the_blank_and_passes_on_an_answer(lab, released):
    folder, url = lab
    release = released(HOMEWORK)
    question = release.autograded[0].name
    own = {cell.role: slot for slot, cell in enumerate(release.cells) if cell.question == question}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        go_to(page, own["otter"])
        command(page, "notebook:run-all-above")
        check = go_to(page, own["otter"])
        command(page, "notebook:run-cell")
        expect(check).to_contain_text("Not answered yet", timeout=PATIENCE_MS)

        go_to(page, own["answer"]).locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(release.cells[own["answer"]].solution)
        page.keyboard.press("Control+Enter")
        check = go_to(page, own["otter"])
        command(page, "notebook:run-cell")
        expect(check).to_contain_text(f"{question} passed", timeout=PATIENCE_MS)
        expect(check).to_contain_text("idden tests")
        command(page, "docmanager:save")
    saved = json.loads((folder / "my-copy.ipynb").read_text(encoding="utf-8"))["cells"]
    outputs = [output["output_type"] for cell in saved for output in cell.get("outputs", [])]
    assert outputs
    assert "error" not in outputs
