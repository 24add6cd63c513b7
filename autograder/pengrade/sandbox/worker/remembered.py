"""Have libraries remember the answers to questions that they ask themselves thousands of times.

plotly spends a third of a figure's time splitting names such as "xaxis.title". Each function here
gives an answer that depends on its key alone. One that a library's version lacks is passed over.
"""

import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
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
# plotly checks that a property exists by fetching it. By function, what it says of one that does.
FOREGONE = {
    ("plotly.basedatatypes", "BasePlotlyType.__contains__"): True,
    ("plotly.basedatatypes", "BaseLayoutType.__contains__"): True,
    ("plotly.basedatatypes", "_check_path_in_prop_tree"): None,
}


def remember_answers() -> None:
    for (module, path), key_of in QUESTIONS.items():
        _wrap(module, path, _remembering, key_of)
    for (module, path), answer in FOREGONE.items():
        _wrap(module, path, _not_fetching, answer)


def _wrap(module: str, path: str, wrapper: Callable[[Any, Any], Any], argument: object) -> None:
    cls, _, name = path.rpartition(".")
    with suppress(KeyError, AttributeError):
        owner = attrgetter(cls)(sys.modules[module]) if cls else sys.modules[module]
        function = vars(owner)[name]
        if type(function) is FunctionType and function.__code__.co_filename != __file__:
            setattr(owner, name, update_wrapper(wrapper(function, argument), function))


def _not_fetching(function: Callable[..., Any], answer: object) -> Any:
    # Fetching a list such as "annotations" builds its items, so that is still done.
    validators = sys.modules["_plotly_utils.basevalidators"]
    lists = validators.CompoundArrayValidator, validators.BaseDataValidator

    def not_fetching(owner: Any, name: object, *arguments: Any, **keywords: Any) -> Any:
        exists = type(name) is str and name in getattr(owner, "_valid_props", ())
        if exists and not isinstance(owner._get_validator(name), lists):
            return answer
        return function(owner, name, *arguments, **keywords)

    return not_fetching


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
    return remembering
