import pytest
from msgspec.structs import asdict

from pengrade.records import ProvedRelease
from pengrade.release.master.problems import MasterError
from pengrade.release.pack import build_release
from pengrade.release.prove.prover import PlainRun, Proof, Prover
from tests.helpers.masters import write_master


class IdleProver:
    """Runs nothing, for the many checks that only read a master."""

    def run_plainly(self, draft, student_files, _chosen, _progress):
        return PlainRun(ProvedRelease(**asdict(draft)), student_files, {})

    def prove(self, plain, settled, _progress):
        return Proof(ProvedRelease(**asdict(settled)))


@pytest.fixture(scope="session")
def warm_prover():
    with Prover() as prover:
        yield prover


@pytest.fixture
def prover(request):
    """The real one for a test that asks for `warm_prover`."""
    if "warm_prover" in request.fixturenames:
        return request.getfixturevalue("warm_prover")
    return IdleProver()


@pytest.fixture
def build(tmp_path, prover):
    return lambda master, files=None: build_release(
        write_master(tmp_path, master, files=files), prover
    )


@pytest.fixture
def problems(build):
    """The problems that stop a master, as the text for each cell."""

    def found(master, files=None):
        with pytest.raises(MasterError) as raised:
            build(master, files)
        texts = {}
        for problem in raised.value.problems:
            texts[problem.cell] = texts.get(problem.cell, "") + str(problem)
        return texts

    return found
