"""What the libraries' conventions say of a call: which of its parts cannot bear on a result."""

import re

from pengrade.release.audit.study.findings import Callee

_HOW_IT_RUNS = re.compile(
    r"(n|num|max)_(jobs|workers|threads)|verbos\w+|silent|quiet|\w*progress\w*"
    r"|pre_dispatch|cache_size"
)
_ITERATION_CAP = re.compile(r"max_?(iters?|iterations|fev|fun)")
# Under this, a cap may be meant to stop the work early.
_GENEROUS_CAP = 100
_DRAWING = ("matplotlib", "mpl_toolkits", "seaborn", "pandas.plotting", "plotly")
# These give the same for (a, b) as for (b, a).
_SYMMETRIC = {
    *("accuracy_score", "zero_one_loss", "hamming_loss", "cohen_kappa_score", "matthews_corrcoef"),
    *("mean_squared_error", "root_mean_squared_error", "mean_absolute_error", "max_error"),
    *("median_absolute_error", "rand_score", "adjusted_rand_score", "mutual_info_score"),
    *("normalized_mutual_info_score", "adjusted_mutual_info_score", "pearsonr", "spearmanr"),
    *("kendalltau", "euclidean", "cityblock", "cosine", "equal", "not_equal", "lcm"),
}


def sets_how_it_runs(callee: Callee, keyword: str) -> bool:
    return callee.is_library and bool(_HOW_IT_RUNS.fullmatch(keyword))


def is_generous_cap(callee: Callee, keyword: str, value: object) -> bool:
    is_generous = isinstance(value, int) and value >= _GENEROUS_CAP
    return callee.is_library and bool(_ITERATION_CAP.fullmatch(keyword)) and is_generous


def draws(callee: Callee) -> bool:
    return callee.module.startswith(_DRAWING)


def is_symmetric_score(callee: Callee) -> bool:
    return callee.module.startswith(("sklearn", "scipy", "numpy")) and callee.name in _SYMMETRIC
