"""Work as the gradebook stores it: compressed, and without notebooks' copies of plotly.js."""

import msgspec
import zstandard

from pengrade.records import Record, Submission

# Some of plotly's renderers save the whole library, 5 MB, which the review page never runs.
_LIBRARY_BANNER = b"* plotly.js v"
_LIBRARY_LEAST_BYTES = 2**20


class Code(Record, frozen=True):
    """All that it takes to grade an attempt again."""

    submission: Submission
    # What the student and the TA are told about files that were left out.
    notes: tuple[str, ...] = ()


def pack_code(code: Code) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(code), level=1)


def unpack_code(packed: bytes) -> Code:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=Code)


def pack_notebook(notebook: bytes) -> bytes:
    if len(notebook) > _LIBRARY_LEAST_BYTES and _LIBRARY_BANNER in notebook:
        notebook = _without_plotly_js(notebook)
    return zstandard.compress(notebook, level=1)


def unpack_notebook(packed: bytes) -> bytes:
    return zstandard.decompress(packed)


def _without_plotly_js(data: bytes) -> bytes:
    try:
        notebook = msgspec.json.decode(data)
        for cell in notebook["cells"]:
            if "outputs" in cell:
                cell["outputs"] = [each for each in cell["outputs"] if not _is_library(each)]
        return msgspec.json.encode(notebook)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        # An odd notebook only costs more room.
        return data


def _is_library(output: dict[str, dict[str, list[str]]]) -> bool:
    html = output.get("data", {}).get("text/html", "")
    text = html if isinstance(html, str) else "".join(html)
    # With some renderers a figure follows the library in the same output.
    return _LIBRARY_BANNER.decode() in text and 'class="plotly-graph-div"' not in text
