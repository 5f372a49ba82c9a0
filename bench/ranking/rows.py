"""Reads the rows that measure.mjs wrote."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# These columns describe a row. All others are signals.
LABELS = ("task", "file", "tokens", "frame", "target")


@dataclass
class Rows:
    names: list[str]
    signals: np.ndarray
    labels: dict[str, np.ndarray]

    def where(self, keep: np.ndarray) -> "Rows":
        return Rows(self.names, self.signals[keep], {name: column[keep] for name, column in self.labels.items()})

    def without(self, names: tuple[str, ...]) -> "Rows":
        keep = [at for at, name in enumerate(self.names) if name not in names]
        return Rows([self.names[at] for at in keep], self.signals[:, keep], self.labels)

    def starts(self, *keys: str) -> np.ndarray:
        """Returns the index of the first row in each run of rows that have the same values for these labels."""
        changed = np.any([np.diff(self.labels[key], prepend=-1) != 0 for key in keys], axis=0)
        return np.flatnonzero(changed)


def read(work: Path) -> tuple[list[dict], dict[str, Rows]]:
    """Returns the tasks of every repository, and each model's rows with `task` as an index into them."""
    tasks: list[dict] = []
    blocks: dict[str, list[np.ndarray]] = {}
    columns: dict[str, list[str]] = {}
    for folder in sorted((work / "rows").iterdir()):
        about = json.loads((folder / "about.json").read_text())
        for model, names in about["columns"].items():
            if names:
                block = np.fromfile(folder / f"{model}.f32", dtype=np.float32).reshape(-1, len(names))
                block[:, names.index("task")] += len(tasks)
                blocks.setdefault(model, []).append(block)
                columns[model] = names
        tasks += about["tasks"]
    return tasks, {model: to_rows(np.concatenate(blocks[model]), names) for model, names in columns.items()}


def to_rows(table: np.ndarray, columns: list[str]) -> Rows:
    names = [name for name in columns if name not in LABELS]
    labels = {name: table[:, at] for at, name in enumerate(columns) if name in LABELS}
    labels["task"] = labels["task"].astype(int)
    return Rows(names, table[:, [columns.index(name) for name in names]], labels)
