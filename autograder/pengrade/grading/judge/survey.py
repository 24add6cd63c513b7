"""What the judge finds out about a solution's run on behalf of a release."""

from contextlib import suppress
from types import FunctionType, ModuleType

from pengrade.grading.judge.link import Link
from pengrade.grading.judge.trusted import TrustedNames
from pengrade.notebooks.cases import modules_imported_by_case, names_tested_by
from pengrade.records import Question, Release
from pengrade.sandbox.wire.digests import module_digests, plain_bytes


def loaded_modules(link: Link) -> list[str]:
    return [str(name) for name in link.ask("modules")]


def names_unlike(trusted: TrustedNames, question: Question, link: Link) -> list[str]:
    """Trusted names that the judge cannot rebuild as the notebook has them now."""
    return [name for name in question.trusted_names if not _alike(trusted, question, link, name)]


def attributes_unlike(
    release: Release, trusted: TrustedNames, question: Question, link: Link
) -> list[str]:
    """What the notebook has changed in the supplied modules that the question's tests use."""
    read = (trusted.imports.get(name) for name in names_tested_by(question))
    used = {value.__name__ for value in read if isinstance(value, ModuleType)}
    used = used.union(*map(modules_imported_by_case, question.cases))
    unlike = []
    for module in sorted(used):
        path = module.replace(".", "/")
        if release.files.keys() & {f"{path}.py", f"{path}/__init__.py"}:
            with suppress(Exception):
                ours, theirs = module_digests(module), link.ask("module_digests", module)
                unlike += [f"{module}.{name}" for name, _ in ours.items() ^ theirs.items()]
    return sorted(set(unlike))


def _alike(trusted: TrustedNames, question: Question, link: Link, name: str) -> bool:
    try:
        ours = trusted.supplied(question, name)
        if isinstance(ours, FunctionType):
            return True
        plain = plain_bytes(ours)
        return bool(plain) and plain == plain_bytes(link.ask("get_name", name))
    except Exception:
        return False
