"""Fits the ranking models to the rows that measure.mjs wrote.

usage: fit.py WORK_FOLDER MODELS.json

Prints the cross-validation results of the chosen learners and of the alternatives, and writes each fold's models
beside the final ones, so that `npm run bench -- code --held-out` can build real packets with them.
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from learners import Listwise, Model, fit_linear, fit_trees, softmax
from packing import edited_lines_shown
from rows import Rows, read

FOLDS = 4
# Real issues get more weight, because there are few of them and they resemble users' tasks most.
ISSUE_WEIGHT = 3
# Commits to tests, docs or config get less weight. They are common, but few tasks want those files without saying so.
UNASKED_ASIDE_WEIGHT = 0.25
HISTORY_SIGNALS = ("votes", "association", "changeRate", "recentRate", "changedWith", "shortlistOdds")

Learner = Callable[[Listwise], Model]


def boosted(rounds: int, learning_rate: float) -> Learner:
    return lambda problem: fit_trees(problem, fit_linear(problem), rounds, learning_rate)


# The labels by which each model's rows are grouped. Candidates compete only within a group.
GROUPS = {"shortlist": ("task",), "file": ("task",), "chunk": ("task", "file"), "test": ("task",)}
CHOSEN: dict[str, Learner] = {
    "shortlist": fit_linear,
    "file": boosted(300, 0.06),
    "chunk": boosted(200, 0.1),
    "test": boosted(150, 0.05),
}


class Study:
    def __init__(self, work: Path):
        self.tasks, self.rows = read(work)
        self.sets = np.array([task["set"] for task in self.tasks])
        self.is_issue = np.char.endswith(self.sets, "issues")
        self.fold_of = self.assign_folds()
        self.folds = np.array([self.fold_of[task["repo"]] for task in self.tasks])
        files = self.rows["file"]
        aside = files.labels["target"] * files.signals[:, files.names.index("isAside")]
        is_aside = np.bincount(files.labels["task"], aside, len(self.tasks)) > 0.5
        self.weights = np.where(self.is_issue, ISSUE_WEIGHT, np.where(is_aside, UNASKED_ASIDE_WEIGHT, 1.0))

    def assign_folds(self) -> dict[str, int]:
        """Assigns each repository to one fold, and spreads the issues evenly over the folds."""
        sizes: Counter[str] = Counter()
        for task, is_issue in zip(self.tasks, self.is_issue, strict=True):
            sizes[task["repo"]] += 10 if is_issue else 1
        loads, fold_of = [0] * FOLDS, {}
        for repo, size in sizes.most_common():
            fold_of[repo] = loads.index(min(loads))
            loads[fold_of[repo]] += size
        return fold_of

    def fit(self, name: str, rows: Rows, learner: Learner, held_out: int | None = None) -> Model:
        starts = rows.starts(*GROUPS[name])
        has_answer = np.add.reduceat(rows.labels["target"], starts) > 0
        usable = np.repeat(has_answer, np.diff(starts, append=len(rows.signals)))
        training = rows.where(usable & (self.folds[rows.labels["task"]] != held_out))
        return learner(Listwise(training, GROUPS[name], self.weights))

    def cross_validate(
        self, name: str, learner: Learner, without: tuple[str, ...] = ()
    ) -> tuple[list[Model], np.ndarray]:
        """Returns each fold's model, and each row's probability from the model not trained on its repository."""
        rows = self.rows[name].without(without)
        with ThreadPoolExecutor(2) as pool:
            models = list(pool.map(lambda fold: self.fit(name, rows, learner, fold), range(FOLDS)))
        scores = np.zeros(len(rows.signals))
        for fold, model in enumerate(models):
            held_out = self.folds[rows.labels["task"]] == fold
            scores[held_out] = model.predict(rows.where(held_out))
        return models, softmax(scores, rows.starts(*GROUPS[name]))

    def loss(self, name: str, chances: np.ndarray) -> str:
        target, of_issue = self.rows[name].labels["target"], self.is_issue[self.rows[name].labels["task"]]
        issues, commits = (-np.average(np.log(chances[part]), weights=target[part]) for part in (of_issue, ~of_issue))
        return f"{name} loss {issues:.3f} on issues and {commits:.3f} on commits"

    def report(self, label: str, file_chances: np.ndarray, chunk_chances: np.ndarray) -> None:
        shown = edited_lines_shown(self.tasks, self.rows["file"], file_chances, self.rows["chunk"], chunk_chances)
        scored = np.array([task["isScored"] for task in self.tasks])
        by_set = [
            f"{name} {100 * shown[scored & (self.sets == name)].mean():.1f}" for name in np.unique(self.sets[scored])
        ]
        print(f"{label}: {self.loss('file', file_chances)}; {self.loss('chunk', chunk_chances)}")
        print(f"  edited lines: {', '.join(by_set)}", flush=True)


def write_models(path: Path, models: dict[str, Model]) -> None:
    lines = [f'"{name}":{json.dumps(model.to_json(), separators=(",", ":"))}' for name, model in models.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main(work: Path, output: Path) -> None:
    study = Study(work)
    print(f"{len(study.tasks)} tasks from {len(study.fold_of)} repositories, in {FOLDS} folds")
    chosen = {name: study.cross_validate(name, learner) for name, learner in CHOSEN.items()}
    chances = {name: chances for name, (_, chances) in chosen.items()}
    study.report("Chosen", chances["file"], chances["chunk"])
    study.report("Linear", study.cross_validate("file", fit_linear)[1], study.cross_validate("chunk", fit_linear)[1])
    study.report("No history", study.cross_validate("file", CHOSEN["file"], HISTORY_SIGNALS)[1], chances["chunk"])
    print(f"Tests, chosen: {study.loss('test', chances['test'])}")
    print(f"Tests, linear: {study.loss('test', study.cross_validate('test', fit_linear)[1])}")

    (work / "folds").mkdir(exist_ok=True)
    (work / "folds" / "folds.json").write_text(json.dumps(study.fold_of))
    for fold in range(FOLDS):
        write_models(work / "folds" / f"{fold}.json", {name: models[fold] for name, (models, _) in chosen.items()})
    write_models(output, {name: study.fit(name, study.rows[name], learner) for name, learner in CHOSEN.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
