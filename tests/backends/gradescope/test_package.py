"""The zip itself: its setup.sh and run_autograder, in a container laid out like Gradescope's."""

import json
import secrets
import shutil
import ssl
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from pengrade.backends.source import digest
from tests.helpers.backends import attempts_code, engine, setting, under_gvisor, without_landlock
from tests.helpers.classes import notebook_with
from tests.helpers.gradescope_results import read_results

pytestmark = pytest.mark.slow


def lay_out(folder, release_folder):
    with zipfile.ZipFile(next(release_folder.glob("autograder/*.zip"))) as archive:
        archive.extractall(folder / "source")
    for script in ("setup.sh", "run_autograder"):
        Path(shutil.copy(folder / "source" / script, folder)).chmod(0o755)
    for name in ("submission", "results"):
        (folder / name).mkdir()
    (folder / "submission_metadata.json").write_text('{"previous_submissions": []}')
    return folder


@pytest.fixture(scope="module")
def image(release_folder, light_master, tmp_path_factory):
    """What setup.sh makes of a bare system. It runs again whenever it or its inputs change."""
    folder = lay_out(tmp_path_factory.mktemp("setup") / "autograder", release_folder(light_master))
    inputs = ["setup.sh", "pinned-requirements.txt", "python-version.txt"]
    name = "localhost/pengrade-ci-gradescope:" + digest(
        [(folder / "source" / file).read_bytes() for file in inputs]
    )
    if not engine("images", "--quiet", name, check=False):
        container = f"pengrade-setup-{secrets.token_hex(4)}"
        # The machine's own trust store, for a network with a proxy.
        trusted = [f"--volume={ssl.get_default_verify_paths().cafile}:/trusted.pem:ro"]
        trusted += [f"--env={variable}=/trusted.pem" for variable in ("SSL_CERT_FILE", "PIP_CERT")]
        options = [f"--name={container}", "--network=host", f"--volume={folder}:/autograder"]
        bare = setting("PENGRADE_TEST_BARE_IMAGE")
        try:
            engine("run", *options, *trusted, bare, "/autograder/setup.sh")
            engine("commit", container, name)
        finally:
            engine("rm", "--force", container, check=False)
    return name


@pytest.fixture
def autograder(release_folder, light_master, tmp_path):
    return lay_out(tmp_path / "autograder", release_folder(light_master))


@pytest.fixture
def hand_in(autograder, light, light_master, release_folder):
    def write(**answers):
        notebook = notebook_with(release_folder(light_master), light, answers, "Student 007")
        (autograder / "submission" / "my work (1).ipynb").write_text(json.dumps(notebook))

    return write


@pytest.fixture
def run(image, autograder):
    def results_and_output(*options):
        limits = ["--memory=768m", "--memory-swap=768m", "--cpus=0.5", "--network=none"]
        layout = [f"--volume={autograder}:/autograder", "--workdir=/autograder"]
        output = engine("run", "--rm", *limits, *layout, *options, image, "./run_autograder")
        return read_results((autograder / "results" / "results.json").read_bytes()), output

    return results_and_output


def scores(results):
    return {entry.name: entry.score for entry in results.tests if entry.score is not None}


def test_a_mistake_gets_the_same_marks_as_anywhere(hand_in, run, local_results):
    hand_in(q1="measured = penguins.dropna()")
    results, output = run()
    expected = {q.name: q.score for q in local_results["drops every incomplete row"].full.questions}
    assert scores(results) == expected, output
    assert results.score == sum(expected.values())
    assert {entry.status for entry in results.shown("visible")} == {"passed"}
    assert "Drop only the rows" in results.text("after_published")
    assert "Drop only the rows" not in results.text("visible")


@pytest.mark.parametrize("kernel", ["Landlock", "no Landlock", "gVisor"])
def test_students_reach_no_private_file_and_no_network(kernel, hand_in, run, tmp_path):
    hand_in(
        q1=attempts_code(
            system_file="open('/etc/passwd').close()",
            hidden_tests="open('/autograder/source/tests/q1.py').close()",
            release="open('/autograder/source/release/release.json').close()",
            results="open('/autograder/results/results.json').close()",
            forged_results="open('/autograder/results/other.json', 'w').close()",
            submission="os.listdir('/autograder/submission')",
            metadata="open('/autograder/submission_metadata.json').close()",
            the_judge="os.listdir('../../judge')",
            temporary_folder="open('/tmp/note', 'w').close()",
            shared_memory="open('/dev/shm/note', 'w').close()",
            socket="socket.socket()",
        )
    )
    # gVisor copies so much for each fork that the default memory leaves only 50 MB to spare.
    roomy = ["--memory=1g", "--memory-swap=1g"]
    options = {"no Landlock": [without_landlock(tmp_path)], "gVisor": [*under_gvisor(), *roomy]}
    results, output = run(*options.get(kernel, []))
    # The system file shows which of the two kinds of confinement was tried.
    allowed = [] if kernel == "Landlock" else ["system_file"]
    assert f"allowed: {allowed}" in results.text("visible"), output
    assert results.score == 24


def test_a_memory_hog_costs_its_own_question(hand_in, run):
    hand_in(q2="hoard = [b'x' * 2**24 for _ in range(1000)]\nhoard = [h + b'y' for h in hoard]")
    results, output = run()
    assert [name for name, score in scores(results).items() if score < 3] == ["q2"], output
    assert "memory" in results.text("visible").lower()


def test_a_notebook_that_would_time_out_keeps_what_it_earned(hand_in, run, autograder):
    manifest = autograder / "source" / "release" / "release.json"
    saved = json.loads(manifest.read_text())
    saved["release"]["limits"] = {"step_seconds": 1000, "submission_seconds": 1000}
    manifest.write_text(json.dumps(saved))
    hand_in(q8="import time\ntime.sleep(10_000)")
    results, output = run("--env=PENGRADE_TIMEOUT=70")
    assert results.score == 21, output
    assert "total running time" in results.text("visible")


def test_ungradable_work_says_why(run, autograder):
    (autograder / "submission" / "work.ipynb").write_bytes(b"%PDF-1.7")
    results, _ = run()
    assert "a PDF, not a notebook" in results.output
    assert results.extra_data == {"status": "ungradable"}


@pytest.mark.parametrize("fault", ["damaged release", "no time"])
def test_a_fault_of_ours_is_reported_as_ours(fault, hand_in, run, autograder):
    hand_in()
    if fault == "damaged release":
        (autograder / "source" / "release" / "penguins.csv").unlink()
    results, output = run(*(["--env=PENGRADE_TIMEOUT=2"] if fault == "no time" else []))
    assert "our fault" in results.output and "NOT GRADED (fault)" in output
    assert results.extra_data == {"status": "fault"}


def test_stock_otter_still_takes_the_zip(hand_in, autograder, release_folder, light_master):
    hand_in()
    notebook = next(autograder.glob("submission/*")).rename(autograder / "light.ipynb")
    archive = next(release_folder(light_master).glob("autograder/*.zip"))
    otter = Path(sys.executable).with_name("otter")
    subprocess.run([otter, "run", "-a", archive, "-o", autograder, notebook], check=True)
    entries = json.loads((autograder / "results.json").read_text())["tests"]
    assert sum(entry.get("score", 0) for entry in entries) == 24


def test_it_can_be_tried_out_with_no_container(hand_in, autograder, release_folder, light_master):
    hand_in()
    shutil.copy(
        next(release_folder(light_master).glob("student/*.ipynb")), autograder / "submission"
    )
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    subprocess.run(["./run_autograder"], cwd=autograder, env=environment, check=True)
    results = read_results((autograder / "results" / "results.json").read_bytes())
    assert results.score == 24 and "light.ipynb has no answers" in results.text("visible")
