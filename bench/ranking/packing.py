"""Simulates how a packet is filled, so that models can be compared without building packets."""

import numpy as np
from rows import Rows

# The budget is 8,000 tokens minus the usual size of the related files and headings.
BUDGET = 7700
# The next two constants mirror src/code/ranking/stopping.ts.
USUAL_TOKENS = 200
SIZE_EXPONENT = 0.9
CHUNKS_TO_TRY = 200


def edited_lines_shown(
    tasks: list[dict], files: Rows, file_chances: np.ndarray, chunks: Rows, chunk_chances: np.ndarray
) -> np.ndarray:
    """Returns, for each scored task, the share of edited lines in a packet that uses its whole budget."""
    shown = np.zeros(len(tasks))
    file_starts = files.starts("task")
    first_file = dict(zip(files.labels["task"][file_starts], file_starts, strict=True))
    starts = chunks.starts("task")
    for start, end in zip(starts, [*starts[1:], len(chunk_chances)], strict=True):
        task = chunks.labels["task"][start]
        if not tasks[task]["isScored"]:
            continue
        file, tokens, frame, target = (chunks.labels[name][start:end] for name in ("file", "tokens", "frame", "target"))
        chances = file_chances[first_file[task] + file.astype(int)] * chunk_chances[start:end]
        worth = chances / ((tokens + frame) / USUAL_TOKENS) ** SIZE_EXPONENT
        room = BUDGET - tasks[task]["tokens"]
        chosen: set[int] = set()
        for at in np.argsort(-worth)[:CHUNKS_TO_TRY].tolist():
            # Neighbours merge, and then share one heading and fence.
            neighbours = sum(other in chosen and file[other] == file[at] for other in (at - 1, at + 1))
            cost = tokens[at] + frame[at] * (1 - neighbours)
            if cost <= room:
                room -= cost
                chosen.add(at)
                shown[task] += target[at]
    return shown
