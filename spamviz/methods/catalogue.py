"""Every method, found by the `METHOD` that its file declares."""

import pkgutil
from importlib import import_module

from spamviz import methods
from spamviz.errors import InputError
from spamviz.methods.method import Method

# The default first, then the papers' own methods, then their baselines. Any other comes last.
_ORDER = (
    "auto",
    "knn-plus",
    "collective",
    "spamtracer",
    "svm",
    "knn",
    "logistic",
    "naive-bayes",
    "adaboost",
    "mlp",
)
# These read the catalogue.
_READERS = ("catalogue", "scoring")


def _declared() -> dict[str, Method]:
    names = [found.name for found in pkgutil.iter_modules(methods.__path__) if found.name not in _READERS]
    modules = [import_module(f"{methods.__name__}.{name}") for name in names]
    found = {module.METHOD.name: module.METHOD for module in modules if hasattr(module, "METHOD")}
    return {name: found[name] for name in (*_ORDER, *found) if name in found}


METHODS = _declared()


def method_named(name: str) -> Method:
    key = str(name).strip().lower().replace("_", "-")
    if key not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[key]
