"""The floor: all of a notebook's cells and all the tests in one fork of a warm process.

No confinement, judge, repair or output. Usage: floor.py RELEASE SUBMISSIONS JOBS
"""

import gc
import inspect
import json
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

from pengrade.release_files import load_release
from pengrade.sandbox.worker.shell import quieten_libraries
from pengrade.sandbox.worker.warmup import exercise, preload


def run_notebook(path, tests):
    namespace = {"__name__": "__main__"}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            with suppress(Exception):
                exec("".join(cell["source"]), namespace)
    passed = 0
    for test, parameters in tests:
        with suppress(Exception):
            test(*map(namespace.get, parameters))
            passed += 1
    return passed == len(tests)


def compiled_tests(release):
    for question in release.questions:
        for case in question.cases:
            defined = {}
            exec(case.source, defined)
            test = list(defined.values())[-1]
            yield test, list(inspect.signature(test).parameters)


def main(release_folder, submissions, jobs):
    gc.disable()
    warnings.simplefilter("ignore")
    release = load_release(release_folder)
    os.chdir(release_folder / "autograder")
    sys.path.insert(0, os.getcwd())
    sys.dont_write_bytecode = True
    preload(release.preload)
    exercise()
    quieten_libraries()
    tests = list(compiled_tests(release))
    gc.freeze()
    gc.enable()
    statuses = []
    paths = sorted(submissions.iterdir())
    for started, path in enumerate(paths):
        if started >= jobs:
            statuses.append(os.wait()[1])
        if not os.fork():
            sys.stdout = open(os.devnull, "w")  # noqa: SIM115
            os._exit(0 if run_notebook(path, tests) else 1)
    statuses += [os.wait()[1] for _ in range(len(paths) - len(statuses))]
    print(statuses.count(0), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]))
