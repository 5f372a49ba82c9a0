"""Fits linear models and boosted trees, in the form that src/code/ranking/model.ts reads."""

from dataclasses import dataclass

import lightgbm
import numpy as np
from rows import Rows
from scipy.optimize import minimize


@dataclass
class Model:
    names: list[str]
    weights: np.ndarray
    booster: lightgbm.Booster | None = None

    def predict(self, rows: Rows) -> np.ndarray:
        linear = rows.signals @ self.weights.astype(np.float32)
        return linear + self.booster.predict(rows.signals) if self.booster else linear

    def to_json(self) -> dict:
        trees = self.booster.dump_model()["tree_info"] if self.booster else []
        return {
            "signals": self.names,
            "weights": [round(float(weight), 3) for weight in self.weights],
            "trees": [node_to_json(tree["tree_structure"]) for tree in trees],
        }


def node_to_json(node: dict) -> float | list:
    if "leaf_value" in node:
        return round(node["leaf_value"], 4)
    # The margin keeps a signal that is exactly on a rounded threshold on the side where it was fitted.
    threshold = round(node["threshold"] + 1e-5, 5)
    return [node["split_feature"], threshold, node_to_json(node["left_child"]), node_to_json(node["right_child"])]


def softmax(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    sizes = np.diff(starts, append=len(scores))
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)


class Listwise:
    """The loss of a softmax over each group's rows, against each row's share of the task's edited lines."""

    def __init__(self, rows: Rows, keys: tuple[str, ...], task_weights: np.ndarray):
        self.rows = rows
        self.starts = rows.starts(*keys)
        self.target = rows.labels["target"] * task_weights[rows.labels["task"]]
        sizes = np.diff(self.starts, append=len(self.target))
        self.mass = np.repeat(np.add.reduceat(self.target, self.starts), sizes)

    def loss(self, scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Returns the loss, and its first and second derivative for each row."""
        chances = softmax(scores, self.starts)
        loss = -float(np.sum(self.target * np.log(chances + 1e-12)))
        return loss, self.mass * chances - self.target, self.mass * chances * (1 - chances) + 1e-9


def fit_linear(problem: Listwise, penalty: float = 1.0) -> Model:
    signals = problem.rows.signals
    scale = signals.std(axis=0) + 1e-3
    scaled = signals / scale

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slope, _ = problem.loss((scaled @ weights.astype(np.float32)).astype(float))
        return loss + penalty * weights @ weights, slope.astype(np.float32) @ scaled + 2 * penalty * weights

    start = np.zeros(signals.shape[1])
    fitted = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return Model(problem.rows.names, fitted.x / scale)


def fit_trees(problem: Listwise, start: Model, rounds: int, learning_rate: float) -> Model:
    """Fits small boosted trees to the residuals of the linear model `start`."""
    offset = start.predict(problem.rows)
    parameters = {
        "objective": lambda scores, _: problem.loss(scores + offset)[1:],
        "num_leaves": 16,
        "learning_rate": learning_rate,
        # Random thresholds generalise to other repositories better than optimal ones do.
        "extra_trees": True,
        "min_sum_hessian_in_leaf": 10,
        "lambda_l2": 20,
        "feature_fraction": 0.4,
        "max_bin": 31,
        "deterministic": True,
        "force_row_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    booster = lightgbm.train(parameters, lightgbm.Dataset(problem.rows.signals, params={"max_bin": 31}), rounds)
    return Model(start.names, start.weights, booster)
