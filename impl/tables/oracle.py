"""All that needs scikit-learn itself: naming an estimator, encoding features for it, and giving it weights."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB, ComplementNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.utils import all_estimators

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.dataset import Feature

# A column of ids would otherwise become as many columns as there are rows. Rarer categories have no column.
MAX_CATEGORIES = 100
# scikit-learn's trees hold features in single precision.
LARGEST = float(np.finfo(np.float32).max)
# Estimators that take no negative number get numbers from 0 to this, and CategoricalNB cuts them at whole numbers.
BINS = 10
# An estimator that cross-validates needs each label in every fold: this is enough for 10, with 10 more inside each.
FOLD_ROWS = 20
EXAMPLE = '"DecisionTreeClassifier(max_depth=3)"'


class Encoder(NamedTuple):
    columns: Mapping[str, Sequence[str] | None]  # as a Classifier's
    transformer: Any

    def encode(self, columns: Sequence[NDArray[Any]]) -> Floats:
        return np.asarray(self.transformer.transform(np.column_stack(columns).astype(float))).clip(-LARGEST, LARGEST)


class _WeightedPipeline(Pipeline):  # type: ignore[misc]
    """It takes sample_weight as other classifiers do, so it may stand inside a vote, a stack or a search."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        return super().fit(X, y, **{f"{self.steps[-1][0]}__sample_weight": sample_weight})


class Oracle:
    def __init__(self, given: Any) -> None:
        """An estimator, or text that names one with literal arguments. The text is parsed, never run."""
        self.estimator = _parsed(given) if isinstance(given, str) else given
        try:
            classifies = isinstance(self.estimator, BaseEstimator) and is_classifier(self.estimator)
            self._parts = _parts(self.estimator) if classifies else []
        except (TypeError, ValueError, AttributeError, LookupError) as error:
            raise InputError(f"the oracle {given!r:.80} cannot be built: {error}") from None
        if not classifies:
            raise InputError(f"{self.estimator!r:.80} is not a scikit-learn classifier: give one, such as {EXAMPLE}")
        _require_weights(self.estimator)

    def __str__(self) -> str:
        return " ".join(repr(self.estimator).split())

    def encoded(self, features: Sequence[Feature], rows: Integers) -> tuple[Encoder, Floats]:
        """An encoder fitted to the whole table, and these of its rows."""
        counting = any(isinstance(part, MultinomialNB | ComplementNB | CategoricalNB) for part in self._parts)
        columns, steps, values = {}, [], []
        for name, codes, levels, *_ in features:
            if isinstance(levels, list):
                commonest = np.argsort(-np.bincount(codes), kind="stable")
                columns[name] = kept = [levels[level] for level in commonest[:MAX_CATEGORIES]]
                steps.append(OneHotEncoder(categories=[np.arange(len(kept))], handle_unknown="ignore"))
                values.append(commonest.argsort()[codes].astype(float))
            else:
                steps.append(_scaler(levels, counting=counting))
                values.append(levels[codes])
        transformer = make_column_transformer(*((step, [n]) for n, step in enumerate(steps)), sparse_threshold=0)
        transformer.fit(np.sort(np.column_stack(values), axis=0))  # so that no sum follows the rows' order
        encoder = Encoder({each.name: columns.get(each.name) for each in features}, transformer)
        return encoder, encoder.encode([column[rows] for column in values])

    def fit(self, X: Floats, y: NDArray[np.uint8], weights: Floats, seed: int) -> Any:
        model = clone(self.estimator)
        settings = model.get_params()
        unset = {key: key.rpartition("__")[2] for key, value in settings.items() if value is None}
        defaults = {"random_state": seed, "min_categories": BINS + 1}  # S may lack a value that the table has
        model.set_params(**{key: defaults[name] for key, name in unset.items() if name in defaults})
        if any(hasattr(part, "cv") for part in self._parts):
            # Copies that share an example's weight are the same sample. Folds are cut in order, so it is shuffled.
            copies = np.ceil(FOLD_ROWS / np.bincount(y)).astype(int)[y]
            rows = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(y)), copies))
            X, y, weights = X[rows], y[rows], (weights / copies)[rows]
        if get_config()["enable_metadata_routing"]:  # then the user has said where the weights go
            return model.fit(X, y, sample_weight=weights)
        for part in _parts(model):
            if type(part) is Pipeline:
                part.__class__ = _WeightedPipeline
        foreign = hasattr(model, "steps") and not isinstance(model, _WeightedPipeline)  # as imbalanced-learn's is
        return model.fit(X, y, **{f"{model.steps[-1][0]}__sample_weight" if foreign else "sample_weight": weights})


def _scaler(levels: Floats, *, counting: bool) -> Any:
    """A missing cell becomes the mean, with a flag beside it, and an infinity the nearest finite value."""
    finite = levels[np.isfinite(levels)] if np.isfinite(levels).any() else np.zeros(1)
    return make_pipeline(
        FunctionTransformer(np.nan_to_num, kw_args={"nan": np.nan, "neginf": finite[0], "posinf": finite[-1]}),
        FunctionTransformer(np.clip, kw_args={"a_min": -LARGEST, "a_max": LARGEST}),
        SimpleImputer(add_indicator=True, keep_empty_features=True),
        MinMaxScaler((0, BINS), clip=True) if counting else StandardScaler(),
    )


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *(each for each in estimator.get_params().values() if isinstance(each, BaseEstimator))]


def _require_weights(estimator: Any) -> None:
    """Votes, stacks and searches take any keyword, and pass it on to the classifiers inside them."""
    while hasattr(estimator, "steps"):
        estimator = estimator.steps[-1][1]
    parameters = inspect.signature(estimator.fit).parameters
    if "sample_weight" in parameters:
        return
    if all(each.kind is not each.VAR_KEYWORD for each in parameters.values()):
        raise InputError(
            f"{type(estimator).__name__}.fit takes no sample_weight, and S is far too large to give row by row: "
            f"choose a classifier that does, such as {EXAMPLE}"
        )
    for key, part in estimator.get_params().items():
        if "__" not in key and isinstance(part, BaseEstimator):
            _require_weights(part)


def _parsed(text: str) -> Any:
    form = f"write a class's name with literal arguments, as in {EXAMPLE}"
    known = dict(all_estimators())

    def built(node: ast.expr) -> Any:
        if isinstance(node, ast.List | ast.Tuple):
            return (list if isinstance(node, ast.List) else tuple)(map(built, node.elts))
        if not isinstance(node, ast.Call):
            return ast.literal_eval(node)
        name = ast.unparse(node.func).rpartition(".")[2]
        if name not in known:
            nearest = " or ".join(get_close_matches(name, dict(all_estimators("classifier")), n=2, cutoff=0.4))
            raise InputError(f"scikit-learn has no estimator {name!r:.80}: {f'try {nearest}' if nearest else form}")
        arguments, keywords = list(map(built, node.args)), {str(each.arg): built(each.value) for each in node.keywords}
        try:
            return known[name](*arguments, **keywords)
        except TypeError as error:
            raise InputError(f"the oracle {text!r:.80} cannot be built: {error}") from None

    try:
        call = ast.parse(text.strip(), mode="eval").body
        return built(call if isinstance(call, ast.Call) else ast.Call(call, [], []))
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(f"the oracle {text!r:.80} cannot be read: {form}") from None
