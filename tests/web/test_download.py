"""Downloading the upload from the page."""

import base64
import io
import zipfile

from playwright.sync_api import expect

from pengrade.classroom.export.run import ExportOptions, export_grades
from tests.helpers.gradebooks import hand_in, mark
from tests.helpers.rostered_class import POLICY, store


def test_a_refusal_offers_a_way_on_and_the_file_is_the_commands(book, url, open_page, tmp_path):
    hand_in(book, 1, vote=1)
    page = open_page(url)
    page.get_by_role("link", name="Download").click()
    expect(page.get_by_label("Format")).to_have_value("canvas")
    page.get_by_role("button", name="Download", exact=True).click()
    outcome = page.locator("#outcome")
    expect(outcome).to_contain_text("why: 1 answer")
    expect(outcome).not_to_contain_text("--")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as it stands").click()
    expect(outcome).to_contain_text("Wrote 1 score to hw-canvas.csv.")
    expect(outcome).to_contain_text("Unmarked answers counted as 0")
    export_grades(book.folder, ExportOptions("canvas", tmp_path / "up.csv", allow_unmarked=True))
    assert download.value.suggested_filename == "hw-canvas.csv"
    assert download.value.path().read_bytes() == (tmp_path / "up.csv").read_bytes()


def test_feedback_tells_of_hidden_tests_only_when_that_is_chosen(book, client):
    mark(book, hand_in(book, 1, vote=1), 0)

    def feedback(level):
        _, archive = client.post("/download", json={"to": "csv", "feedback": level}).json["files"]
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(archive["content"]))) as pages:
            return pages.read(*pages.namelist())

    assert b"Ties go" not in feedback("public")
    assert b"Ties go" in feedback("published")


def test_the_last_exports_late_policy_and_assignment_are_kept(book, client, tmp_path):
    store(book, "late", at="2027-01-16T12:00:00+00:00")
    (policy := tmp_path / "elsewhere.toml").write_text(POLICY)
    export_grades(book.folder, ExportOptions("csv", tmp_path / "up.csv", late=policy))
    for _ in range(2):
        [file] = client.post("/download", json={"to": "csv"}).json["files"]
        assert b",3.3,7," in base64.b64decode(file["content"])
    book.database.set_fact("last_upload", ("moodle", "Homework 2"))
    page = client.get("/download").text
    assert 'value="moodle" selected' in page and 'value="Homework 2"' in page


def test_a_refusal_that_cannot_be_waived_says_what_to_do(book, client):
    mark(book, hand_in(book, 1), 0)
    answer = client.post("/download", json={"to": "moodle"}).json
    assert (answer["files"], answer["can_go_on"]) == ([], False)
    assert "grading worksheet" in answer["words"] and "is remembered" in answer["words"]
    assert client.post("/download", json={"to": "../x"}).status_code == 400
