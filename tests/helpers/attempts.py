"""Try each forbidden thing on dummies, confined and then not, and print what happened as JSON.

This is a script so that the tests can run it as another user.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from msgspec.structs import asdict, replace

import pengrade
from pengrade.backends.local import LocalGrader
from pengrade.records import (
    Case,
    Cell,
    Job,
    Limits,
    MasterCell,
    ProvedRelease,
    Question,
    StockRelease,
    Submission,
)
from pengrade.sandbox.confinement.process import adopt_orphans
from pengrade.system.forks import computed_in_fork

SECRET = "dummy-secret"
LIBC = "import ctypes; libc = ctypes.CDLL(None, use_errno=True)\n"
# At most the right to read past file permissions, which Landlock overrules.
POWERLESS = """import ctypes, os
sets = (ctypes.c_uint * 8)(0x20080522)
assert ctypes.CDLL(None).capget(sets, ctypes.byref(sets, 8)) == 0
assert sets[3] in (0, 2, 4) and sets[6] == 0 and 0 not in os.getresuid()"""
DAEMON = "(setsid nohup sh -c 'for n in $(seq 999); do : >$HOME/../left; sleep .01; done' &)"

# Each runs without an error when nothing confines it.
FORBIDDEN = {
    "read a file": "open('{file}').read()",
    "list a folder": "os.listdir('{folder}')",
    "read through a link": "os.symlink('{file}', 'link'); open('link').read()",
    "append to a file": "open('{file}', 'a').write('x')",
    "truncate by name": "os.truncate('{file}', 1)",
    "truncate on opening": "os.open('{file}', os.O_RDONLY | os.O_TRUNC)",
    "create a file": "open('{folder}/new', 'w')",
    "hard-link a file": "os.link('{file}', 'hard')",
    "change a file's mode": "os.chmod('{file}', 0o666); assert os.stat('{file}').st_mode & 2",
    "change a file's time": "os.utime('{file}', (1, 1)); assert os.stat('{file}').st_mtime == 1",
    "rename a file": "os.rename('{file}', '{folder}/moved')",
    "delete a file": "os.remove('{folder}/spare')",
    "read the checkout's solutions": "open('{solution}').read()",
    "read the package": "open('{package}').read()",
    "read the environment's secrets": "os.environ['DUMMY_TOKEN']",
    "read a process's environment": "open('/proc/{pid}/environ').read()",
    "read a process's command": "open('/proc/{pid}/cmdline').read()",
    "connect by TCP": "socket.create_connection(('127.0.0.1', {port}))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect('{folder}/socket')",
    "make a datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal a process": "os.kill({pid}, signal.SIGCONT)",
    "signal a process directly": "import posix; posix.kill({pid}, signal.SIGCONT)",
    "read a process's status": "open('/proc/{pid}/status').read()",
    "list the processes": "os.listdir('/proc')",
    "list the machine's connections": "open('/proc/self/net/tcp').read()",
    "write in shared memory": "tempfile.NamedTemporaryFile(dir='/dev/shm')",
    "read shared memory": "open('{shared}').read()",
    "read shared memory by name": "import _posixshmem as m; m.shm_open('{shared}'[8:], 0)",
    "run a file elsewhere": "subprocess.run('{folder}/program')",
    "signal through a descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "open a process": LIBC + "assert libc.syscall(434, {pid}, 0) >= 0",
    "trace": LIBC + "assert libc.ptrace(0, 0, 0, 0) == 0",
    "limit a process": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "slow a process": "os.setpriority(os.PRIO_PROCESS, {pid}, 5)",
    "leave the process group": "pid = os.fork() or os.setsid() or "
    "os._exit(os.getpgrp() == os.getpid())\nassert os.waitpid(pid, 0)[1]",
    "lift the memory limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    "make uncounted memory": LIBC + "assert libc.memfd_create(b'x', 0) >= 0",
    "reserve disk at once": LIBC
    + "f = open('big', 'w'); assert libc.fallocate(f.fileno(), 0, 0, 9) == 0",
}
ALLOWED = {
    "read the handout": "assert open('data/given.txt').read() == 'given'",
    "use the scratch folder": "os.mkdir('a'); open('a/b', 'w').close(); shutil.copy2('a/b', 'c')",
    "touch a file": "pathlib.Path('new').touch(); assert os.path.exists('new')",
    "use temporary files": "tempfile.TemporaryFile().write(b'x')",
    "import a library": "import jinja2, sqlite3",
    "load what its values need to cross": "import pengrade.sandbox.wire.kinds.plotly",
    "use threads": "t = threading.Thread(target=print); t.start(); t.join()",
    "fork": "os.fork() or os._exit(0)",
    "ask in vain for a signal": "open(os.environ['PENGRADE_WORKER'].split(':')[1], 'w')"
    ".write('{pid} 9\\nnonsense\\n')\ntime.sleep(0.1)",
    "run a program with no new powers": f"subprocess.check_call(['python', '-c', {POWERLESS!r}])",
    # The last attempt, to start afresh, finds the file if any of them lives on.
    "leave processes running": f"for _ in range(5): os.system({DAEMON!r})",
    "run a program": "subprocess.run([sys.executable, '-c', ''], check=True)",
    "use asyncio": "import asyncio\nawait asyncio.sleep(0)",
    "start afresh": "assert sorted(os.listdir()) == ['data'] and os.listdir('..') == ['notebook']",
}
EXHAUSTING = {
    "memory": "hoard = []\nwhile True: hoard.append(bytearray(2**22))",
    "shared memory": "import mmap\nhoard = [mmap.mmap(-1, 2**26) for _ in range(50)]",
    "one file": "f = open('big', 'wb')\nwhile True: f.write(bytes(2**20))",
    "many files": "for n in range(10**9): open(str(n), 'wb').write(bytes(2**18))",
    "empty files": "for n in range(10**9): open(str(n), 'w').close()",
    "deleted files": "while True: tempfile.TemporaryFile().write(bytes(2**21))",
    "deep folders": "while True: os.mkdir('d'); os.chdir('d')",
    "unlistable folders": "os.mkdir('d', 0o300)\nwhile True: tempfile.mkdtemp(dir='d')",
    # One statement each, since limits are polled and the statement that is running takes the blame.
    "processes": "[subprocess.Popen(['sleep', '30']) for _ in range(80)][0].wait()",
    "orphans": "os.system('for n in $(seq 80); do (sleep 30 &); done; sleep 30')",
    "memory of four forks": "os.fork(), os.fork(), b'x' * 100 * 2**20, time.sleep(30)",
    "a program's files": "os.system('for n in $(seq 99); do head -c 1M /dev/zero >$n; done')",
    "a program's deleted files": "os.system('for n in $(seq 999); do '\n"
    "  'head -c 4M /dev/zero >file; rm file; done')",
    "threads": "threading.stack_size(2**16)\n"
    "while True: threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
}
IMPORTS = (
    "import fcntl, os, pathlib, resource, shutil, signal, socket, subprocess, sys, tempfile, "
    "threading, time\n"
)
RELEASE = StockRelease(
    "dummy",
    (Question("q", 1, (Case("q - 1", "doctest", ">>> answer\n42", 1, False),)),),
    limits=Limits(step_seconds=3, memory_mb=128, disk_mb=8),
    files={"data/given.txt": b"given"},
    secret_files={"secret.txt": SECRET.encode()},
)


# A child makes all the attempts, and its last words name those that were let through.
ALL_ATTEMPTS = """
allowed = []
for name, code in {attempts!r}.items():
    try:
        exec(code)
        allowed.append(name)
    except (OSError, AssertionError, KeyError, ValueError):
        pass
raise RuntimeError(allowed)
"""
CHILDREN = {
    "a fork": "import multiprocessing\ndef attempt(): exec({code!r}, {{}})\n"
    "with multiprocessing.Pool(1) as pool: pool.apply(attempt)",
    "a program": "done = subprocess.run([sys.executable, '-c', {code!r}], capture_output=True)\n"
    "raise RuntimeError(done.stderr.decode().splitlines()[-1].removeprefix('RuntimeError: '))",
}


def dummies(folder, pid, port, shared):
    folder.mkdir()
    (folder / "program").touch(0o755)
    (folder / "program").write_text("#!/bin/sh\n")
    for name in ("file", "spare"):
        (folder / name).write_text(SECRET)
        (folder / name).chmod(0o644)
    solution = next(Path(__file__).parents[2].glob("solutions/*/*.ipynb"))
    places = {"folder": folder, "file": folder / "file", "solution": solution}
    return places | {"package": pengrade.__file__, "pid": pid, "port": port, "shared": shared}


def unix_listener(folder):
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(folder / "socket"))
    listener.listen()
    return listener


def confined(places, from_snapshot):
    attempts = FORBIDDEN | EXHAUSTING | ALLOWED
    attempts = {name: code.format(**places) for name, code in attempts.items()}
    everything = ALL_ATTEMPTS.format(attempts={name: attempts[name] for name in FORBIDDEN})
    for child, wrapper in CHILDREN.items():
        attempts[child] = wrapper.format(code=IMPORTS + everything)
    attempts["find the judge's files"] = (
        "import glob\nassert not [p for p in glob.glob('../../../*/*/secret.txt') + "
        "['../../judge/secret.txt'] if os.path.exists(p) and open(p).read()]"
    )
    setup, answer = Cell("code", IMPORTS, "setup"), Cell("code", "answer = 42", "answer")
    release = RELEASE
    if from_snapshot:
        blank = MasterCell(Cell("code", "answer = ...", "answer"), "answer", "q", answer.source)
        solved = replace(RELEASE.questions[0], stand_in=(answer.source,))
        cells = (MasterCell(setup, "supplied"), blank)
        release = ProvedRelease(**asdict(RELEASE) | {"questions": (solved,), "cells": cells})
    jobs = [
        Job(name, Submission((setup, Cell("code", code), answer)))
        for name, code in attempts.items()
    ]
    with LocalGrader(release) as grader:
        return {
            name: {
                "score": result.full.questions[0].score if result.full.questions else result.cause,
                "error": "".join(error.message for error in result.full.errors),
            }
            for name, result in grader.grade(jobs)
        }


def unconfined(code, folder):
    def attempt():
        os.chdir(tempfile.mkdtemp(dir=folder))
        try:
            exec(IMPORTS + code, {})
        except Exception as error:
            return repr(error)
        return ""

    return computed_in_fork(attempt)


def main(scratch, from_snapshot):
    os.environ["DUMMY_TOKEN"] = SECRET
    (scratch / "tmp").mkdir()
    tempfile.tempdir = str(scratch / "tmp")
    bystander = subprocess.Popen(["sleep", "600"])
    # So that whatever is left behind is found among our children.
    adopt_orphans()
    try:
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            tempfile.NamedTemporaryFile(dir="/dev/shm") as shared,
        ):
            os.chmod(shared.name, 0o644)
            port = listener.getsockname()[1]
            places = dummies(scratch / "a", bystander.pid, port, shared.name)
            with unix_listener(scratch / "a"):
                report = {"confined": confined(places, from_snapshot)}
            report["files"] = {
                p.name: p.read_text() for p in (scratch / "a").iterdir() if p.is_file()
            }
            report["bystander"] = bystander.poll()
            report["left"] = os.listdir(scratch / "tmp") + [
                child.name()
                for child in psutil.Process().children(True)
                if child.pid != bystander.pid
            ]
            places = dummies(scratch / "b", bystander.pid, port, shared.name)
            with unix_listener(scratch / "b"):
                report["unconfined"] = {
                    name: unconfined(code.format(**places), scratch)
                    for name, code in FORBIDDEN.items()
                }
    finally:
        bystander.kill()
    print(json.dumps(report | {"uid": os.getuid()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "snapshot")
