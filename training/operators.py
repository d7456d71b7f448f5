"""Writes fitted scikit-learn classifiers as ONNX files, from rows of features to one margin."""

import numpy as np
import onnx
from onnx import TensorProto, helper
from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import SVC

from inkdex.methods.networks import WEIGHTS
from inkdex.pixels import Floats

DOMAIN, OPSET, IR_VERSION = "ai.onnx.ml", 3, 9  # which the oldest ONNX Runtime allowed reads


def save_svm(name: str, machine: SVC, mean: Floats, spread: Floats) -> None:
    """`machine` has an RBF kernel, and was fitted on features standardised as given."""
    scale = {"offset": mean.tolist(), "scale": (1 / spread).tolist()}
    svm = {
        "kernel_type": "RBF",
        "kernel_params": [float(machine.gamma), 0.0, 0.0],
        "n_supports": len(machine.support_vectors_),
        "support_vectors": machine.support_vectors_.ravel().tolist(),
        "coefficients": machine.dual_coef_[0].tolist(),
        "rho": machine.intercept_.tolist(),
    }
    _save(name, len(mean), ("Scaler", scale), ("SVMRegressor", svm))


def save_trees(name: str, model: AdaBoostClassifier) -> None:
    """The margin is the trees' weighted vote, which estimates the log odds of the second class."""
    trees = [estimator.tree_ for estimator in model.estimators_]
    weights = model.estimator_weights_[: len(trees)]
    tree_ids = np.repeat(np.arange(len(trees)), [tree.node_count for tree in trees])
    node_ids = np.concatenate([np.arange(tree.node_count) for tree in trees])
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree, field) for tree in trees])
        for field in ("children_left", "children_right", "feature", "threshold", "value")
    )
    leaf, votes = left < 0, (2 * value[:, 0].argmax(axis=1) - 1) * weights[tree_ids]
    arrays = {
        "nodes_treeids": tree_ids,
        "nodes_nodeids": node_ids,
        "nodes_modes": np.where(leaf, "LEAF", "BRANCH_LEQ"),
        "nodes_featureids": feature.clip(0),
        "nodes_values": threshold,
        "nodes_truenodeids": left.clip(0),
        "nodes_falsenodeids": right.clip(0),
        "target_treeids": tree_ids[leaf],
        "target_nodeids": node_ids[leaf],
        "target_ids": np.zeros(leaf.sum(), int),
        "target_weights": votes[leaf],
    }
    attributes = {key: array.tolist() for key, array in arrays.items()} | {"n_targets": 1}
    _save(name, model.n_features_in_, ("TreeEnsembleRegressor", attributes))


def _save(name: str, width: int, *steps: tuple[str, dict]) -> None:
    values = ["features", *(operator for operator, _ in steps)]
    nodes = [
        helper.make_node(operator, [source], [operator], domain=DOMAIN, **attributes)
        for source, (operator, attributes) in zip(values, steps, strict=False)
    ]
    rows = helper.make_tensor_value_info(values[0], TensorProto.FLOAT, [None, width])
    margins = helper.make_tensor_value_info(values[-1], TensorProto.FLOAT, [None, 1])
    graph = helper.make_graph(nodes, name, [rows], [margins])
    opsets = [helper.make_opsetid(DOMAIN, OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    onnx.save(model, WEIGHTS / f"{name}.onnx")
    print("Fitted", name, flush=True)
