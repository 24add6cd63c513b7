"""Stands in for wget and curl: `python download.py HANDOUT wget|curl ARGUMENTS...`.

There is no network, and the real ones would empty the file that they were to replace. This gives
the handout's file of that name, or fails at once. It runs as a copy, outside pengrade.
"""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

# Each takes the next word, or what is joined to it.
_OUTPUT = {
    "wget": r"(?:-[qcNv]*O|--output-document=?)(.*)",
    "curl": r"(?:-[fksSL]*o|--output$)(.*)",
}
_FOLDER = r"(?:-[qcNv]*P|--directory-prefix=?|--output-dir$)(.*)"
_NAMED_AS_IN_THE_URL = r"-[a-zA-Z]*O[a-zA-Z]*|--remote-name"
_STANDARD_OUTPUT = "-"
_NO_NETWORK = 4


def main(handout: Path, program: str, arguments: list[str]) -> int:
    urls = [word for word in arguments if "://" in word]
    output, folder = _value(_OUTPUT[program], arguments), _value(_FOLDER, arguments)
    saves = program == "wget" or any(re.fullmatch(_NAMED_AS_IN_THE_URL, a) for a in arguments)
    ours = {path.name: path for path in sorted(handout.rglob("*")) if path.is_file()}
    for url in urls:
        name = Path(unquote(urlsplit(url).path)).name
        target = output or (name if saves else _STANDARD_OUTPUT)
        source = ours.get(_file_name(target)) or ours.get(name)
        if source is None:
            print(f"{program}: there is no network while grading: {url}", file=sys.stderr)
            return _NO_NETWORK
        if target == _STANDARD_OUTPUT:
            sys.stdout.buffer.write(source.read_bytes())
        else:
            path = Path(folder, target)
            path.parent.mkdir(parents=True, exist_ok=True)
            # A large file of the handout is a link to one that cannot be changed.
            path.unlink(missing_ok=True)
            shutil.copyfile(source, path)
    return 0 if urls else _NO_NETWORK


def _value(option: str, arguments: list[str]) -> str:
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if found := re.fullmatch(option, word):
            return found[1] or following
    return ""


def _file_name(target: str) -> str:
    if target == _STANDARD_OUTPUT:
        # After `curl URL > data.csv`, the shell has already emptied that file.
        with suppress(OSError):
            target = os.readlink("/proc/self/fd/1")
    return Path(target).name


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
