"""Do once, before forking, the work that every notebook would otherwise repeat."""

import io
import sys
import warnings
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from itertools import takewhile

from pengrade.sandbox.wire.codec import LIBRARIES, kinds_in
from pengrade.sandbox.wire.copies import mutables_in
from pengrade.sandbox.wire.generators import generators
from pengrade.sandbox.worker.references import References
from pengrade.sandbox.worker.remembered import remember_answers

_IGNORE_ALL = ("ignore", None, Warning, None, 0)


def preload(modules: Collection[str]) -> None:
    if any(name.startswith(("scipy", "sklearn")) for name in modules):
        with suppress(Exception):
            vars(import_module("scipy._lib._array_api"))["FunctionDoc"] = _UnchangedDoc
    for name in modules:
        if name not in sys.modules:
            # The judge reports a library that the master needs and this machine lacks.
            with suppress(Exception):
                import_module(name)
    for library in ("python", *(name for name in LIBRARIES if name in sys.modules)):
        kinds_in(library)
    remember_answers()
    drop_idle_warning_filters()
    # PyTorch starts from chance, and a grade must be the same every time.
    if torch := generators().get("torch"):
        torch.seed(0)


def drop_idle_warning_filters() -> None:
    """scikit-learn sets each filter again for every tree or fold. Most only repeat "ignore"."""
    above = list(takewhile(lambda each: each != _IGNORE_ALL, warnings.filters))
    if len(above) < len(warnings.filters):
        # An "ignore" above an "error" may be what keeps that from being raised.
        last = max((at for at, each in enumerate(above) if each[0] == "error"), default=0)
        kept = [each for at, each in enumerate(above) if each[0] != "ignore" or at < last]
        vars(warnings)["filters"][:] = [*kept, _IGNORE_ALL]


class _UnchangedDoc:
    """SciPy spends half of its import rewriting docstrings, to add a note on GPU arrays."""

    def __init__(self, function: object) -> None:
        self._text = function.__doc__ or ""

    def __getitem__(self, _section: str) -> list[str]:
        return []

    def __str__(self) -> str:
        # Its first line is taken for a signature, and dropped.
        return f"\n{self._text}"


def exercise() -> None:
    """Libraries fill caches and import more on first use. Use each once, on made-up numbers."""
    import numpy as np

    points = np.arange(24.0).reshape(12, 2) ** 2
    labels = np.array(["a", "b"] * 6)
    np.unique(np.argsort(points @ points.T), return_counts=True)
    _send_across(
        [points, labels, points[0, 0], points.dtype, {"a": {1}}, (range(2), print, exercise)]
    )
    if "pandas" in sys.modules:
        import pandas as pd

        # As in Jupyter. Doctests compare tables as they print there.
        pd.set_option("display.max_columns", 20)
        table = pd.read_csv(io.StringIO("x,y,kind\n1,2.5,a\n2,,b\n3,1.5,a\n")).dropna()
        table.groupby("kind")[["x", "y"]].mean().to_numpy()
        pd.crosstab(table["kind"], table["x"])
        _send_across([table, table["x"]])
    if "sklearn.neighbors" in sys.modules:
        from sklearn.neighbors import KNeighborsClassifier

        for algorithm in ("kd_tree", "brute"):
            KNeighborsClassifier(3, algorithm=algorithm).fit(points, labels).score(points, labels)
    if "sklearn.cluster" in sys.modules:
        from sklearn.cluster import KMeans

        KMeans(2, n_init=1, random_state=0).fit(points)
    if torch := sys.modules.get("torch"):
        # The first optimiser imports PyTorch's compiler, which takes seconds.
        torch.optim.SGD([torch.zeros(1, requires_grad=True)]).step()
    if "plotly.express" in sys.modules:
        import plotly.express as px

        columns = {"x": points[:, 0], "y": points[:, 1], "kind": labels}
        data = sys.modules["pandas"].DataFrame(columns) if "pandas" in sys.modules else columns
        for draw, split in (px.scatter, "color"), (px.histogram, "facet_row"), (px.box, "color"):
            _send_across([draw(data, x="x", y="y", **{split: "kind"})])


def _send_across(values: list[object]) -> None:
    references = References()
    references.encode(values)
    references.copies.agree()
    mutables_in(values)
