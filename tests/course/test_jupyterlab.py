"""A student's path, in a real browser: fill in an answer, see its check pass, and hand in."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pengrade.notebooks.ipynb import read_submission
from tests.helpers.classes import notebook_with
from tests.helpers.jupyterlab import jupyterlab

HOMEWORK = "hw02-knn"
PATIENCE_MS = 300_000


@pytest.fixture
def lab(release_folder, tmp_path):
    """JupyterLab on a copy of the handout, with a renamed notebook beside the untouched one."""
    folder = shutil.copytree(release_folder(HOMEWORK) / "student", tmp_path / "handout")
    shutil.copy(folder / f"{HOMEWORK}.ipynb", folder / "my-copy.ipynb")
    with jupyterlab(folder, "my-copy.ipynb", tmp_path) as url:
        yield folder, url


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE_MS)
        yield page


def open_notebook(page, url):
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
    )
    page.evaluate("window.jupyterapp.restored.then(() => null)")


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


def type_into(page, index, text):
    cell = go_to(page, index)
    command(page, "notebook:enter-edit-mode")
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")


def slots_of(release, question):
    return {c.role: slot for slot, c in enumerate(release.cells) if c.question == question.name}


@pytest.mark.slow
def test_a_check_fails_on_the_blank_and_passes_on_an_answer(lab, page, released):
    folder, url = lab
    release = released(HOMEWORK)
    own = slots_of(release, release.autograded[0])
    open_notebook(page, url)
    go_to(page, own["otter"])
    command(page, "notebook:run-all-above")
    check = go_to(page, own["otter"])
    command(page, "notebook:run-cell")
    expect(check).to_contain_text("is not answered yet", timeout=PATIENCE_MS)

    type_into(page, own["answer"], release.cells[own["answer"]].solution)
    check = go_to(page, own["otter"])
    command(page, "notebook:run-cell")
    expect(check).to_contain_text("Question 1 passed", timeout=PATIENCE_MS)
    expect(check).to_contain_text("idden tests")
    command(page, "docmanager:save")
    saved = json.loads((folder / "my-copy.ipynb").read_text(encoding="utf-8"))["cells"]
    outputs = [output["output_type"] for cell in saved for output in cell.get("outputs", [])]
    assert outputs
    assert "error" not in outputs


def follow_hand_in_steps(page, readme, last):
    """Click whatever the numbered steps put in bold, and return what the last cell says."""
    steps = readme.partition("## Hand in\n\n")[2].partition("\n\n")[0]
    for step in re.split(r"(?m)^\d\. ", steps):
        for choice in re.findall(r"\*\*(.+?)\*\*", step):
            if " > " in choice:
                menu, item = choice.split(" > ")
                page.locator(".lm-MenuBar-itemLabel").get_by_text(menu, exact=True).click()
                page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()
            else:
                page.get_by_role("dialog").get_by_text(choice, exact=True).click()
        if "Save" in step:
            page.wait_for_function("!window.jupyterapp.shell.currentWidget.context.model.dirty")
        if step.startswith("Wait for the last cell"):
            page.wait_for_function(
                "n => window.jupyterapp.shell.currentWidget.model.cells.get(n).executionCount",
                arg=last,
            )
            output = go_to(page, last).locator(".jp-OutputArea-output")
            expect(output).to_contain_text("To hand in", timeout=PATIENCE_MS)
            screen = "\n".join(output.locator("> div > div").all_text_contents())
    return screen


@pytest.mark.slow
def test_the_file_that_is_handed_in_earns_what_the_screen_showed(
    lab, page, release_folder, released, grade
):
    folder, url = lab
    release = released(HOMEWORK)
    typed, *_, broken = release.autograded
    written, *_, unwritten = (question for question in release.questions if question.manual)
    slot = {q.name: slots_of(release, q)["answer"] for q in (typed, broken, written, unwritten)}
    notebook = notebook_with(release_folder(HOMEWORK), release, {}, "Written yesterday.")
    for index in slot.values():
        notebook["cells"][index]["source"] = release.cells[index].handout.source
    notebook["cells"][slot[broken.name]]["source"] += "\n1 / 0"
    (folder / "my-copy.ipynb").write_text(json.dumps(notebook))

    open_notebook(page, url)
    type_into(page, slot[typed.name], release.cells[slot[typed.name]].solution)
    type_into(page, slot[written.name], "Typed just now.")
    readme = (folder / "README.md").read_text(encoding="utf-8")
    screen = follow_hand_in_steps(page, readme, len(release.cells) - 1)

    def number(question):
        return re.match(r"q(\d+)", question.name)[1]

    assert re.findall(r"(?m)^Question (\d+):", screen) == [number(broken), number(unwritten)]
    handed_in = (folder / re.search(r"upload (\S+\.ipynb)", screen)[1]).read_bytes()
    assert b"Question 1 passed" in handed_in and b"plotly" in handed_in
    result = grade(release, read_submission(handed_in))
    assert {question.name: question.score for question in result.full.questions} == {
        question.name: 0 if question is broken else question.points
        for question in release.autograded
    }
    answers = {answer.question: answer for answer in result.written}
    assert answers[written.name].text == "Typed just now."
    assert answers[unwritten.name].state == "untouched"
