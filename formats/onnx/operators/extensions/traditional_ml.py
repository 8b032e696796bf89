"""The ai.onnx.ml domain. Where its text leaves a shape open, the shape is ONNX Runtime's."""

from __future__ import annotations

import math
from collections.abc import Iterable

from .....abstract import DType, dtypes
from .....checks import make_error
from .....graph import Weight
from .....primitives import Primitive
from .....primitives.ml import preprocessing
from .....primitives.ml.predictors import Predict
from ...table import ML, OnnxNode, operator

_DTYPE_BY_SUFFIX = {"strings": dtypes.string, "int64s": dtypes.int64, "ints": dtypes.int64, "floats": dtypes.float32}


def _length(node: OnnxNode, name: str) -> int:
    """The number of values in a list or tensor attribute, 0 if it is absent."""
    values = node.get(name) or ()
    return math.prod(values.abstract.shape.static or ()) if isinstance(values, Weight) else len(values)


def _either(node: OnnxNode, *names: str) -> str:
    """Which one of these attributes has values."""
    given = [name for name in names if _length(node, name)]
    if len(given) != 1:
        listed = ", ".join(f"`{name}`" for name in names)
        raise make_error("invalid-attribute", f"{node.op_type} needs values in just one of {listed}")
    return given[0]


def _list(node: OnnxNode, prefix: str, *suffixes: str) -> tuple[DType, int]:
    """The dtype and length of a list that has an attribute for each dtype."""
    name = _either(node, *(f"{prefix}_{suffix}" for suffix in suffixes))
    values = node[name]
    dtype = values.abstract.dtype if isinstance(values, Weight) else _DTYPE_BY_SUFFIX[name.rpartition("_")[2]]
    return dtype, _length(node, name)


def _require(node: OnnxNode, holds: bool, needs: str) -> None:
    if not holds:
        raise make_error("invalid-attribute", f"{node.op_type} needs {needs}")


def _same_length(node: OnnxNode, *names: str) -> int:
    count = _length(node, names[0])
    for name in names[1:]:
        other = _length(node, name)
        _require(node, other == count, f"`{names[0]}` and `{name}` of one length, but got {count} and {other}")
    return count


def _all_below(node: OnnxNode, name: str, indices: Iterable[int], count: int) -> None:
    for index in indices:
        _require(node, 0 <= index < count, f"`{name}` to be in [0, {count - 1}], but got {index}")


def _row_length(node: OnnxNode, name: str, rows: int) -> int:
    """The width of a matrix that is stored flat."""
    count = _length(node, name)
    _require(node, rows > 0 and count > 0 and count % rows == 0, f"`{name}` to fill {rows} rows, but it has {count}")
    return count // rows


@operator("ArrayFeatureExtractor", domain=ML)
def array_feature_extractor(node: OnnxNode) -> Primitive:
    return preprocessing.SelectFeatures()


@operator("Binarizer", domain=ML)
def binarizer(node: OnnxNode) -> Primitive:
    return preprocessing.Binarize()


@operator("CastMap", domain=ML)
def cast_map(node: OnnxNode) -> Primitive:
    targets = {"TO_FLOAT": dtypes.float32, "TO_STRING": dtypes.string, "TO_INT64": dtypes.int64}
    _require(node, node["cast_to"] in targets, f"`cast_to` to be one of {', '.join(targets)}")
    _require(node, node["map_form"] in ("DENSE", "SPARSE"), "`map_form` to be DENSE or SPARSE")
    width = node["max_map"] if node["map_form"] == "SPARSE" else None
    return preprocessing.MapToRow(dtypes.int64, width, targets[node["cast_to"]])


@operator("CategoryMapper", domain=ML)
def category_mapper(node: OnnxNode) -> Primitive:
    _same_length(node, "cats_strings", "cats_int64s")
    return preprocessing.SwapNamesAndIds()


@operator("DictVectorizer", domain=ML)
def dict_vectorizer(node: OnnxNode) -> Primitive:
    name = _either(node, "string_vocabulary", "int64_vocabulary")
    return preprocessing.MapToRow(dtypes.string if name == "string_vocabulary" else dtypes.int64, _length(node, name))


@operator("FeatureVectorizer", domain=ML)
def feature_vectorizer(node: OnnxNode) -> Primitive:
    return preprocessing.JoinFeatures(node["inputdimensions"])


@operator("Imputer", domain=ML)
def imputer(node: OnnxNode) -> Primitive:
    dtype, count = _list(node, "imputed_value", "floats", "int64s")
    return preprocessing.Impute(count, dtype.is_float)


@operator("LabelEncoder", domain=ML)
def label_encoder(node: OnnxNode) -> Primitive:
    if node.version == 1:
        return preprocessing.SwapNamesAndIds()
    suffixes = ("strings", "int64s", "floats", *(["tensor"] if node.version >= 4 else []))
    (source, keys), (target, values) = _list(node, "keys", *suffixes), _list(node, "values", *suffixes)
    _require(node, keys == values, f"as many keys as values, but got {keys} and {values}")
    return preprocessing.Recode(source, target)


@operator("Normalizer", domain=ML)
def normalizer(node: OnnxNode) -> Primitive:
    _require(node, node["norm"] in ("MAX", "L1", "L2"), f"`norm` to be MAX, L1 or L2, but got {node['norm']!r}")
    return preprocessing.NormalizeRows()


@operator("OneHotEncoder", domain=ML)
def one_hot_encoder(node: OnnxNode) -> Primitive:
    dtype, count = _list(node, "cats", "strings", "int64s")
    only = None if node.flag("zeros", True) else frozenset(node.get("cats_strings") or node["cats_int64s"])
    return preprocessing.EncodeOneHot(count, of_strings=dtype is dtypes.string, only=only)


@operator("Scaler", domain=ML)
def scaler(node: OnnxNode) -> Primitive:
    return preprocessing.ScaleFeatures(_same_length(node, "scale", "offset"))


@operator("ZipMap", domain=ML)
def zip_map(node: OnnxNode) -> Primitive:
    return preprocessing.RowsToMaps(*_list(node, "classlabels", "strings", "int64s"))


@operator("LinearClassifier", domain=ML)
def linear_classifier(node: OnnxNode) -> Predict:
    label, classes = _list(node, "classlabels", "strings", "ints")
    rows = _length(node, "intercepts") or classes
    # One decision function for two classes still gives each of them a score.
    return Predict(
        _row_length(node, "coefficients", rows), 2 if (rows, classes) == (1, 2) else rows, label, allows="fewer"
    )


@operator("LinearRegressor", domain=ML)
def linear_regressor(node: OnnxNode) -> Predict:
    return Predict(_row_length(node, "coefficients", node["targets"]), node["targets"], allows="fewer")


@operator("SVMClassifier", domain=ML)
def svm_classifier(node: OnnxNode) -> Predict:
    label, classes = _list(node, "classlabels", "strings", "ints")
    vectors = sum(node.get("vectors_per_class", ()))
    if not vectors:  # a linear model
        return Predict(_row_length(node, "coefficients", classes), classes, label)
    # Without probabilities, the scores are those of the contests between each two classes.
    scores = classes if _same_length(node, "prob_a", "prob_b") else max(classes * (classes - 1) // 2, 2)
    return Predict(_row_length(node, "support_vectors", vectors), scores, label)


@operator("SVMRegressor", domain=ML)
def svm_regressor(node: OnnxNode) -> Predict:
    vectors = node["n_supports"]
    return Predict(_row_length(node, "support_vectors", vectors) if vectors else _length(node, "coefficients"), 1)


def _features_read(node: OnnxNode) -> int:
    """One more than the highest feature that any branch tests."""
    _same_length(node, "nodes_featureids", "nodes_modes", "nodes_truenodeids", "nodes_falsenodeids")
    tested: Iterable[int] = node["nodes_featureids"]
    if node.op_type != "TreeEnsemble":  # the older forms list their leaves among the nodes
        tested = (feature for feature, mode in zip(tested, node["nodes_modes"], strict=True) if mode != "LEAF")
    features = [0, *tested]
    _require(node, min(features) >= 0, f"`nodes_featureids` of at least 0, but got {min(features)}")
    return max(features) + 1


def _tree_ranks(node: OnnxNode) -> tuple[int, ...]:
    return (2,) if node.version >= 3 else (1, 2)


@operator("TreeEnsembleClassifier", domain=ML)
def tree_ensemble_classifier(node: OnnxNode) -> Predict:
    label, classes = _list(node, "classlabels", "strings", "int64s")
    _same_length(node, "class_ids", "class_nodeids", "class_treeids")
    return Predict(_features_read(node), classes, label, allows="more", ranks=_tree_ranks(node))


@operator("TreeEnsembleRegressor", domain=ML)
def tree_ensemble_regressor(node: OnnxNode) -> Predict:
    _same_length(node, "target_ids", "target_nodeids", "target_treeids")
    return Predict(_features_read(node), node["n_targets"], allows="more", ranks=_tree_ranks(node))


@operator("TreeEnsemble", domain=ML)
def tree_ensemble(node: OnnxNode) -> Predict:
    leaves = _same_length(node, "leaf_targetids", "leaf_weights")
    branches = _same_length(node, "nodes_featureids", "nodes_trueleafs", "nodes_falseleafs", "nodes_splits")
    _all_below(node, "leaf_targetids", node["leaf_targetids"], node["n_targets"])
    _all_below(node, "tree_roots", node["tree_roots"], branches)
    features = _features_read(node)
    for root in node["tree_roots"]:
        _check_tree(node, root, branches, leaves)
    for name, count in (("aggregate_function", 4), ("post_transform", 5)):
        _all_below(node, name, [node.get(name, 0)], count)
    return Predict(features, node["n_targets"], allows="more", ranks=_tree_ranks(node), keeps_dtype=True)


def _check_tree(node: OnnxNode, root: int, branches: int, leaves: int) -> None:
    sides = [(f"nodes_{side}nodeids", f"nodes_{side}leafs") for side in ("true", "false")]
    waiting, reached = [root], set[int]()
    while waiting:
        branch = waiting.pop()
        _require(node, branch not in reached, f"trees, but one leads to its node {branch} twice")
        reached.add(branch)
        for children, are_leaves in sides:
            child, is_leaf = node[children][branch], node[are_leaves][branch]
            _all_below(node, children, [child], leaves if is_leaf else branches)
            waiting += [] if is_leaf else [child]
