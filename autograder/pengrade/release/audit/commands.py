"""Audit masters from disk. Each is released in memory, so nothing is written."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pengrade.backends.choose import usable_cores
from pengrade.backends.container import Containers
from pengrade.backends.local import LocalGrader
from pengrade.errors import PengradeError
from pengrade.release.audit.audit import Audit, audit_release
from pengrade.release.audit.catalogue import read_catalogue, unknown_question
from pengrade.release.commands import build_master
from pengrade.release.master.file import code_of
from pengrade.release.prove.prover import Prover


def audit_masters(
    masters: Sequence[Path],
    questions: Collection[str] = (),
    *,
    jobs: int | None = None,
    container: bool = False,
) -> Iterator[Audit | PengradeError]:
    """Each master's audit or error, in order. With `questions`, only masters that have one."""
    known: dict[str, None] = {}
    lanes, workers = Containers() if container else None, jobs or usable_cores()
    with ThreadPoolExecutor(1) as builder, Prover(code_of(*masters), lanes) as prover:
        builds = [builder.submit(build_master, master, prover) for master in masters]
        try:
            for master, build in zip(masters, builds, strict=True):
                try:
                    built = build.result()
                    names = dict.fromkeys(question.name for question in built.release.autograded)
                    known |= names
                    if questions and names.keys().isdisjoint(questions):
                        continue
                    catalogue = read_catalogue(master, names)
                    with LocalGrader(built.release, workers, "if available", prover.warm) as grader:
                        audit = audit_release(
                            built.release,
                            catalogue,
                            grader,
                            lanes=prover.warm,
                            only=questions,
                            solution_checks_only=container,
                        )
                    yield audit
                except PengradeError as error:
                    yield error
        finally:
            builder.shutdown(cancel_futures=True)
    if known:
        yield from (PengradeError(unknown_question(q, known)) for q in questions if q not in known)
