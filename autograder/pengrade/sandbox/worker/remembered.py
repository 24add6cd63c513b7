"""Have libraries remember the answers to questions that they ask themselves thousands of times.

plotly spends a third of a figure's time splitting names such as "xaxis.title". Each function here
gives an answer that depends on its key alone. One that a library's version lacks is passed over.
"""

import sys
from collections.abc import Callable, Hashable
from functools import update_wrapper
from operator import attrgetter
from types import FunctionType
from typing import Any

import numpy as np

_MAX_ANSWERS = 4096


def _text(value: object) -> Hashable:
    return value if type(value) is str else None


def _plotly_property(owner: Any, name: object) -> Hashable:
    return (owner._path_str, name) if type(name) is str else None


def _any_array(value: object) -> Hashable:
    return np.ndarray if type(value) is np.ndarray else None


def _shapes(shapes: Any, axis: object = None) -> Hashable:
    is_plain = type(shapes) is list and type(axis) in (int, type(None))
    return (axis, *shapes) if is_plain and shapes else None


def _sklearn_function(value: object) -> Hashable:
    is_theirs = type(value) is FunctionType and str(value.__module__).startswith("sklearn.")
    return value if is_theirs else None


# By module and function, what gives the key for a call's arguments, or None to have it made anew.
QUESTIONS: dict[tuple[str, str], Callable[..., Hashable]] = {
    ("plotly.basedatatypes", "_str_to_dict_path_full"): _text,
    ("plotly.basedatatypes", "BasePlotlyType._get_validator"): _plotly_property,
    ("plotly.graph_objs", "__getattr__"): _text,
    ("narwhals.stable.v2.dependencies", "is_into_dataframe"): _any_array,
    ("narwhals.stable.v2.dependencies", "is_into_series"): _any_array,
    ("scipy.stats._axis_nan_policy", "_broadcast_shapes"): _shapes,
    ("sklearn.utils._param_validation", "signature"): _sklearn_function,
    ("inspect", "signature"): _sklearn_function,
}


def remember_answers() -> None:
    for (module, path), key_of in QUESTIONS.items():
        cls, _, name = path.rpartition(".")
        try:
            owner = attrgetter(cls)(sys.modules[module]) if cls else sys.modules[module]
            function = vars(owner)[name]
        except (KeyError, AttributeError):
            continue
        if type(function) is FunctionType and not hasattr(function, "answers"):
            setattr(owner, name, _remembering(function, key_of))


def _remembering(function: Callable[..., Any], key_of: Callable[..., Hashable]) -> Any:
    answers: dict[Hashable, Any] = {}

    def remembering(*arguments: Any, **keywords: Any) -> Any:
        try:
            key = key_of(*arguments, **keywords)
            if key in answers:
                return answers[key]
        except (TypeError, AttributeError):
            key = None
        answer = function(*arguments, **keywords)
        if key is not None and len(answers) < _MAX_ANSWERS:
            answers[key] = answer
        return answer

    vars(remembering)["answers"] = answers
    return update_wrapper(remembering, function)
