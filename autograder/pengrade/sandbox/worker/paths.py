"""Send a student's own path or URL for one of the handout's files to the handout's copy."""

import builtins
import io
import os
import re
import urllib.request
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np


class HandoutPaths:
    def __init__(self, names: Iterable[str]) -> None:
        # Until a worker sets this, nothing is redirected.
        self.folder: Path | None = None
        self._by_base_name: dict[str, list[str]] = {}
        for name in names:
            if not name.endswith(".py"):
                self._by_base_name.setdefault(_parts(name)[-1], []).append(name)

    def install(self) -> None:
        """Wrap the few functions through which Python and the data libraries open files."""
        # As a class attribute it must stay unbound, like the built-in that it replaces.
        opener = staticmethod(self._redirected(io.open))
        vars(builtins)["open"] = vars(io)["open"] = opener
        # NumPy's text readers check for the file, or download it, before they open it.
        for reader in ("loadtxt", "genfromtxt"):
            setattr(np, reader, self._redirected(getattr(np, reader)))
        vars(urllib.request)["urlopen"] = self._redirected_url(urllib.request.urlopen)
        vars(os)["chdir"] = _forgiving(os.chdir)

    def find(self, wanted: object) -> Path | None:
        if self.folder is None or not isinstance(wanted, str | os.PathLike):
            return None
        parts = _parts(os.fsdecode(wanted))
        names = self._by_base_name.get(parts[-1])
        if not names:
            return None
        return self.folder / max(names, key=lambda name: len(set(_parts(name)) & set(parts)))

    def _redirected(self, original: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(original)
        def redirected(*arguments: Any, **keywords: Any) -> Any:
            try:
                return original(*arguments, **keywords)
            except OSError:
                mode = keywords.get("mode", arguments[1] if arguments[1:] else "r")
                writing = isinstance(mode, str) and re.fullmatch("[bt]?[wax][bt+]*|r.?[+].?", mode)
                ours = self.find(arguments[0]) if arguments and not writing else None
                if ours is None:
                    raise
            return original(ours, *arguments[1:], **keywords)

        return redirected

    def _redirected_url(self, original: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(original)
        def redirected(url: Any, *arguments: Any, **keywords: Any) -> Any:
            ours = self.find(getattr(url, "full_url", url))
            return original(ours.as_uri() if ours else url, *arguments, **keywords)

        return redirected


def _parts(path: str) -> list[str]:
    if "://" in path:
        path = unquote(re.split("[?#]", path)[0])
    return re.split(r"[/\\]", path.lower())


def _forgiving(chdir: Callable[[Any], None]) -> Callable[[Any], None]:
    """A folder on the student's own computer stands for the notebook's folder."""

    def forgiving(path: Any) -> None:
        with suppress(OSError):
            os.listdir(path)
            chdir(path)

    return forgiving
