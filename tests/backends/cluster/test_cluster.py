"""A real scheduler and worker processes on loopback, started as the manual says."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
import psutil
import pytest
from distributed import Client

from pengrade.backends.cluster import ClusterGrader
from pengrade.errors import PengradeError
from pengrade.records import StockRelease
from tests.helpers.backends import eventually, mixed_jobs
from tests.helpers.classes import ROOT, mistakes_of, write_class
from tests.helpers.commands import PENGRADE
from tests.helpers.live_site import points_lost_elsewhere

DASK = Path(sys.executable).with_name("dask")
EMPTY = StockRelease("hw", ())


class Cluster:
    def __init__(self, folder, stack, protocol, settings):
        self.folder, self._stack, self._settings = folder, stack, settings
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", f"--protocol={protocol}", "--port=0", f"--scheduler-file={file}"
        )
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    def add_workers(self, count, threads=1, **settings):
        expected = len(self.client.nthreads()) + count
        options = [self.address, "--no-nanny", f"--nthreads={threads}"]
        workers = [self._start("worker", *options, **settings) for _ in range(count)]
        eventually(lambda: len(self.client.nthreads()) == expected)
        return workers

    def work_folders(self):
        return set(self.scratch.glob("pengrade-work-*"))

    def _start(self, *arguments, **settings):
        loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        environment = os.environ | self._settings | {"TMPDIR": str(self.scratch)} | settings
        process = subprocess.Popen([DASK, *arguments, *loopback], env=environment, cwd=self.scratch)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@contextmanager
def running_cluster(folder, protocol="tcp", settings=None):
    with ExitStack() as stack:
        yield Cluster(folder, stack, protocol, settings or {})


@pytest.fixture
def cluster(tmp_path):
    with running_cluster(tmp_path) as cluster:
        yield cluster


def refused(address, message):
    with pytest.raises(PengradeError, match=message), ClusterGrader(EMPTY, address):
        pass


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{reserved.getsockname()[1]}"


def test_an_unreachable_scheduler_is_a_clear_error(closed_port):
    refused(closed_port, f"Cannot reach a Dask scheduler at {closed_port}")


def test_a_missing_extra_is_a_clear_error(closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused(closed_port, r"pip install '\.\[cluster\]'")


@pytest.mark.slow
def test_missing_or_mismatched_workers_are_clear_errors(cluster, tmp_path):
    refused(cluster.address, "has no workers")
    other = shutil.copytree(ROOT / "autograder" / "pengrade", tmp_path / "other" / "pengrade")
    (other / "__init__.py").write_text('__version__ = "0.0.1"\n')
    (worker,) = cluster.add_workers(1, PYTHONPATH=str(other.parent))
    refused(cluster.address, r"A worker has pengrade 0\.0\.1")
    worker.kill()
    eventually(lambda: not cluster.client.nthreads())
    shutil.rmtree(other / "backends" / "cluster")
    cluster.add_workers(1, PYTHONPATH=str(other.parent))
    refused(cluster.address, "cannot import this version of pengrade")


@pytest.mark.slow
def test_the_same_results_from_warm_workers_that_clean_up(cluster, light, local_results):
    workers = cluster.add_workers(2, threads=2)
    results, folders = {}, set()
    with ClusterGrader(light, cluster.address) as grader:
        for key, result in grader.grade(mixed_jobs(light)):
            results[key] = result
            folders |= cluster.work_folders()
    assert results == local_results
    assert len(folders) == 2, "one warm process for each worker"
    assert not cluster.work_folders()
    assert not [child for worker in workers for child in psutil.Process(worker.pid).children()]


@pytest.mark.slow
def test_the_course_site_grades_on_it(cluster, light, light_master, release_folder, tmp_path):
    cluster.add_workers(1, threads=2)
    course, option = tmp_path / "course", f"--scheduler={cluster.address}"
    lost = points_lost_elsewhere(course, release_folder(light_master), light, option)
    assert lost == [0, 0, 0, light.questions[1].points]


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["one worker", "every worker", "warm processes"])
def test_a_death_mid_batch_changes_no_result(victim, cluster, light, local_results):
    workers = cluster.add_workers(2)
    with ClusterGrader(light, cluster.address) as grader:
        answers = grader.grade(mixed_jobs(light))
        results = [next(answers), next(answers)]
        processes = [psutil.Process(worker.pid) for worker in workers]
        warm = [child for process in processes for child in process.children()]
        victims = {"one worker": processes[:1], "every worker": processes, "warm processes": warm}
        for process in victims[victim]:
            process.kill()
        if victim == "every worker":
            eventually(lambda: not cluster.client.nthreads())
            cluster.add_workers(1)
        results += answers
    assert len(results) == len(local_results) and dict(results) == local_results
    eventually(lambda: not cluster.work_folders())


@pytest.mark.slow
def test_losing_the_scheduler_is_a_clear_error(cluster, light):
    cluster.add_workers(1)
    with ClusterGrader(light, cluster.address) as grader:
        answers = grader.grade(mixed_jobs(light))
        next(answers)
        cluster.scheduler.kill()
        with pytest.raises(PengradeError, match="run the same command to go on"):
            assert all(result.status == "graded" for _, result in answers)


@pytest.mark.slow
def test_the_command_over_tls(light, light_master, release_folder, tmp_path):
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "cert.pem")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=pengrade"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True)
    roles = {role: {"cert": certificate, "key": key} for role in ("scheduler", "worker", "client")}
    comm = {"require-encryption": True, "tls": {"ca-file": certificate, **roles}}
    (tmp_path / "dask.yaml").write_text(json.dumps({"distributed": {"comm": comm}}))
    settings = {"DASK_CONFIG": str(tmp_path / "dask.yaml")}
    folder = release_folder(light_master)
    write_class(tmp_path / "class", folder, light, mistakes_of(light_master), 10)

    def grade(name, *options, **environment):
        command = [*PENGRADE, "grade", folder, tmp_path / "class", "-o", tmp_path / name, *options]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)

    configured = dask.config.merge(dask.config.get("distributed.comm"), comm)
    with (
        dask.config.set({"distributed.comm": configured}),
        running_cluster(tmp_path, "tls", settings) as cluster,
    ):
        cluster.add_workers(1)
        assert cluster.address.startswith("tls://")
        stranger = grade("stranger", "--scheduler", cluster.address)
        assert "TLS" in stranger.stderr and "Traceback" not in stranger.stderr
        there = grade("there", "--scheduler", cluster.address, **settings)
        assert there.returncode == 0, there.stderr
    grade("here")
    here, there = ((tmp_path / name / "final_grades.csv").read_text() for name in ("here", "there"))
    assert here == there and here.count("Completed") == 10
