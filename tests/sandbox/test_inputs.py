"""Digesting a statement's inputs must not cost more than it could save."""

import hashlib

import numpy as np
import pytest

from pengrade.sandbox.worker import inputs
from pengrade.sandbox.worker.describing import Hash


@pytest.mark.parametrize(("seconds", "is_tried"), [(0.2, False), (1, True)])
def test_a_large_input_is_digested_only_for_a_statement_that_is_slow_enough(
    seconds, is_tried, tmp_path, monkeypatch
):
    monkeypatch.setattr(inputs.time, "process_time", lambda: 0)
    # Those of the tests' own process, with its children, would be refused.
    monkeypatch.setattr(inputs.Inputs, "_digest_surroundings", lambda _: b"")
    monkeypatch.setattr(inputs.Inputs, "own_modules", {"__main__"}, raising=False)
    namespace = {"__name__": "__main__", "table": np.zeros(2**27, np.uint8)}
    given = namespace, tmp_path, compile("table.sum()", "", "eval"), ["table"]
    if is_tried:
        assert list(inputs.Inputs(*given, inputs.Allowance(seconds)).values) == ["table"]
    else:
        with pytest.raises(OverflowError):
            inputs.Inputs(*given, inputs.Allowance(seconds))


def test_what_a_hash_holds_back_counts_in_its_order():
    pieces, digested = [b"first", bytes(2**23), b"", b"last", bytearray(b"of all")], Hash()
    for piece in pieces:
        digested.write(piece)
    assert digested.digest() == hashlib.sha256(b"".join(pieces)).digest()
