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
_A_LIKENESS = re.compile(r"(?i)\b(match|replicat|reproduce|recreat|identical|looks? (just )?like)")
# Each aspect of a figure: the keywords and functions that set it, and a prompt's words for it.
_LOOKS = {
    r"c|\w*colou?rs?|cmap|palette|template|style|set_style|set_theme|use": (
        r"colou?r|palette|style|(red|green|blue|black|white|gr[ae]y|yellow|orange|purple)\b"
    ),
    r"alpha|opacity": "alpha|opa[cq]|transparen",
    r"figsize|dpi|set_size_inches": "figsize|dpi|inches|figure size",
    r"font\w*|labelsize|\w*pad|rot|rotation|ha|va|tick_params": "font|rotat|align",
    r"lw|linewidths?|ls|linestyles?": "width|thick|dash|dotted|solid|style",
    r"marker|markersize|ms|s|capsize": "marker|size|circle|square|cross|star|triangle|dots",
    r"grid": "grid",
    r"loc|frameon|bbox_\w+|zorder|tight_layout|subplots_adjust|despine": (
        "layout|corner|upper|lower|spine"
    ),
    r"(set_|sup)?title": "title|label",
    r"(set_)?[xy]label": "label|ax[ie]s",
    r"legend": "legend|label",
}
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


def is_unasked_look(callee: Callee, word: str, values: list[object], prompt: str) -> bool:
    """`word` is a keyword or a function, and `values` are the constants that it is given."""
    if not callee.module.startswith(_DRAWING) or _A_LIKENESS.search(prompt):
        return False
    # In Plotly Express and in pandas these name a column of the data.
    if word in ("c", "color", "s", "style") and callee.module.startswith(("plotly", "pandas")):
        return False
    if word == "style" and callee.module.startswith("seaborn"):
        return False
    asked = [word, *(value for value in values if isinstance(value, str))]
    if any(len(text) > 2 and re.search(rf"(?i)\b{re.escape(text)}\b", prompt) for text in asked):
        return False
    return any(
        re.fullmatch(setters, word) and not re.search(rf"(?i)\b({words})", prompt)
        for setters, words in _LOOKS.items()
    )


def is_symmetric_score(callee: Callee) -> bool:
    return callee.module.startswith(("sklearn", "scipy", "numpy")) and callee.name in _SYMMETRIC
