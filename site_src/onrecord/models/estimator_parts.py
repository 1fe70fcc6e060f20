"""Looking inside a user's estimator: its steps, and what it has learnt already."""

import inspect
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from functools import partial
from typing import Any

NUMERIC_LIBRARIES = {"sklearn", "imblearn", "xgboost", "lightgbm", "catboost"}
SCALARS = (str, bytes, int, float, type(None))


def components(estimator: Any) -> list[Any]:
    """The estimator and the steps that it declares as parameters, at any depth."""
    inner = estimator.get_params().values() if hasattr(estimator, "get_params") else []
    nested = [part for step in inner if is_estimator(step) for part in components(step)]
    return list({id(part): part for part in (estimator, *nested)}.values())


def is_estimator(value: Any) -> bool:
    return hasattr(type(value), "fit")


def is_stock(value: Any) -> bool:
    return str(value.__module__).partition(".")[0] in NUMERIC_LIBRARIES


def estimators_within(root: Any) -> Iterator[Any]:
    """Every estimator that `root` can reach, whether or not it is declared as a parameter."""
    seen, waiting = {}, [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, SCALARS) or id(value) in seen:
            continue
        seen[id(value)] = value  # kept alive, so that its id is not given to another
        if is_estimator(value):
            yield value
        waiting.extend(held_by(value))


def held_by(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__self__, value.__func__]
    if inspect.isfunction(value) and not is_stock(value):
        used = inspect.getclosurevars(value)
        return [used.nonlocals, used.globals]
    if inspect.ismodule(value) or inspect.isclass(value):
        return []
    methods = ("predict", "transform") if is_estimator(value) else ()
    return [state_of(value), *(getattr(type(value), name, None) for name in methods)]


def state_of(value: Any) -> dict[str, Any]:
    return dict(getattr(value, "__dict__", {}))


def is_fitted(part: Any) -> bool:
    """Whether it holds something that only `fit` would have put there."""
    learnt = filled(part) - inspect.signature(type(part).__init__).parameters.keys()
    if any(name.endswith("_") and not name.startswith("__") for name in learnt):
        return True
    if hasattr(part, "get_params"):
        return False
    # A plain object follows no convention, so it is compared with a new one of its class.
    with suppress(TypeError):
        names = inspect.signature(type(part)).parameters
        arguments = {name: value for name, value in state_of(part).items() if name in names}
        return bool(learnt - filled(type(part)(**arguments)))
    return False


def filled(part: Any) -> set[str]:
    """The names of its attributes that are neither None nor empty."""
    return {name for name, value in state_of(part).items() if not is_blank(value)}


def is_blank(value: Any) -> bool:
    is_collection = isinstance(value, Sized) and not hasattr(value, "shape")
    return value is None or (is_collection and len(value) == 0)


def holds_data(estimator: Any) -> bool:
    """Whether it has more than a few settings: a table, an array, or some other object."""
    return not all(isinstance(value, SCALARS) for value in state_of(estimator).values())
