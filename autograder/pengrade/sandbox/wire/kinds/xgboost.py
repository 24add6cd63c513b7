"""A test's `DMatrix`, which cannot be pickled, and so goes to the worker in XGBoost's own form."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xgboost import DMatrix

from pengrade.sandbox.wire.kinds import Kind, State


def _loaded(content: bytes) -> Any:
    with TemporaryDirectory() as folder:
        Path(folder, "matrix").write_bytes(content)
        return DMatrix(Path(folder, "matrix"))


def _reduce(matrix: Any) -> tuple[Any, ...]:
    with TemporaryDirectory() as folder:
        matrix.save_binary(Path(folder, "matrix"))
        return _loaded, (Path(folder, "matrix").read_bytes(),)


def _restore(matrix: Any, state: tuple[Any, Any]) -> None:
    matrix.set_info(label=state[0], weight=state[1])


KINDS: dict[str, Kind] = {}
STATES = {DMatrix: State(lambda m: (m.get_label(), m.get_weight()), _restore, reduce=_reduce)}
