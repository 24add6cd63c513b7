"""What another machine must install to grade a release as this one does."""

import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from pengrade.backends.source import recipe_file
from pengrade.records import Release

PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"

_LINUX = {"os_name": "posix", "platform_system": "Linux", "sys_platform": "linux"}
# Every test's values pass through these.
_ALWAYS = ("numpy", "pandas")
# Students need these to work on a notebook, but no grader does. pengrade comes as source.
_NEVER = {"ipykernel", "jupyter", "jupyterlab", "nbconvert", "notebook", "otter-grader", "pengrade"}


def requirements_text(release: Release) -> str:
    """The grader's pins, and the homework's libraries at the versions that are installed here."""
    locked = recipe_file("requirements.txt").decode().splitlines()
    ours = [Requirement(line) for line in locked if not line.startswith("#")]
    pins = {_name(pin): f"{pin.name}{pin.specifier}" for pin in ours if _applies(pin)}
    as_written, wanted = [], []
    for line in [*release.requirements, *_ALWAYS, *_imported_distributions(release)]:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            # A pip option or a bare URL.
            as_written.append(line)
            continue
        if _name(requirement) not in _NEVER and _applies(requirement):
            wanted.append(requirement)
    unmet = [requirement for requirement in wanted if not _installed(requirement)]
    pins |= _installed_pins(wanted)
    for requirement in unmet:
        if requirement.specifier or requirement.url:
            pins.pop(_name(requirement), None)
    lines = [*sorted(pins.values()), *dict.fromkeys([*map(str, unmet), *as_written])]
    return "".join(f"{line}\n" for line in lines)


def _installed_pins(wanted: Iterable[Requirement]) -> dict[str, str]:
    """These and all that they depend on, as far as they are installed."""
    pins: dict[str, str] = {}
    pending, seen = list(wanted), set()
    while pending:
        requirement = pending.pop()
        name, extras = _name(requirement), frozenset(requirement.extras)
        if (name, extras) not in seen and (found := _installed(requirement)):
            seen.add((name, extras))
            pins[name] = f"{name}=={Version(found.version).public}"
            needs = map(Requirement, found.requires or [])
            pending += [need for need in needs if _applies(need, extras)]
    return pins


def _installed(requirement: Requirement) -> metadata.Distribution | None:
    """The distribution, if it meets the requirement and an index could have its version."""
    try:
        found = metadata.distribution(requirement.name)
    except metadata.PackageNotFoundError:
        return None
    origin = json.loads(found.read_text("direct_url.json") or "{}")
    if requirement.url or "vcs_info" in origin or origin.get("dir_info", {}).get("editable"):
        return None
    return found if requirement.specifier.contains(found.version, prereleases=True) else None


def _imported_distributions(release: Release) -> Iterator[str]:
    """A master need not list its requirements, so its imports count too."""
    for module in sorted({name.partition(".")[0] for name in release.preload}):
        if module not in sys.stdlib_module_names:
            names = _distributions_by_module().get(module, [])
            yield from (name for name in sorted(names) if _installed(Requirement(name)))


@cache
def _distributions_by_module() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _applies(requirement: Requirement, extras: Iterable[str] = ()) -> bool:
    marker = requirement.marker
    return not marker or any(marker.evaluate(_LINUX | {"extra": e}) for e in ["", *extras])


def _name(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)
