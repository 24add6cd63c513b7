"""Tell the Otter plugins that may change a grade from those that cannot, without running any."""

import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

# These hide results or send them on, and leave every score as it is.
_HARMLESS = re.compile(r"otter\.plugins\.builtin\..*\b(RateLimiting|GmailNotifications)")
# The events in which a plugin is given the settings, the notebook or the results.
_GRADING_EVENT = re.compile(
    r"\b(during_assign|during_generate|before_grading|before_execution|after_grading)\b"
)


def may_change_grades(plugins: Any, folder: Path) -> list[str]:
    """Each entry is a class's dotted name, or maps that name to the plugin's settings."""
    entries = plugins if isinstance(plugins, list) else [plugins]
    names = (str(name) for e in entries for name in (e if isinstance(e, dict) else [e]))
    return [name for name in names if not _is_harmless(name, folder)]


def _is_harmless(name: str, folder: Path) -> bool:
    if _HARMLESS.fullmatch(name):
        return True
    spec = PathFinder.find_spec(name.partition(".")[0], [str(folder), *sys.path])
    if spec is None:
        return False
    packages = spec.submodule_search_locations or []
    files = [file for package in packages for file in Path(package).rglob("*.py")]
    sources = [
        file.read_text(errors="replace")
        for file in files or [Path(spec.origin or "")]
        if file.is_file()
    ]
    # A class whose parent is another plugin has that one's events too.
    defined = rf"class {re.escape(name.rpartition('.')[2])}\([\w.]*AbstractOtterPlugin\)"
    return any(re.search(defined, source) for source in sources) and not any(
        map(_GRADING_EVENT.search, sources)
    )
