import numpy as np

from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "What the model sees"
VIEW_TITLES = {"features": "By the raw features", "members": "By the members’ predictions"}
NEIGHBOUR_COUNT = 3
# Each key is a bin's lower edge: the event rate around a cell, as a multiple of the overall rate.
RATE_BINS = {0: "Under half", 0.5: "About the overall rate", 1.5: "Over 1.5 times", 2.5: "Over 2.5 times"}


def build_context(results: Results) -> Row | None:
    maps = {
        title: cells
        for view, title in VIEW_TITLES.items()
        if (cells := bin_event_rates(results.get_rows("embedding_cells", view=view)))
    }
    return {"maps": maps, "bin_labels": RATE_BINS.values()} if maps and results.has_performance else None


def bin_event_rates(cells: list[Row]) -> list[Row]:
    """Return each cell's position and rate bin.

    The bin is that of a weighted mean over the nearest cells, so it discloses no cell's count.
    """
    if len(cells) < 2 * NEIGHBOUR_COUNT or not any(cell["events"] for cell in cells):
        return []
    positions = np.array([[cell["x"], cell["y"]] for cell in cells])
    positions = (positions - positions.min(axis=0)) / np.maximum(np.ptp(positions, axis=0), 1e-9)
    n, events = (np.array([cell[name] for cell in cells]) for name in ("n", "events"))
    neighbour_indexes = np.linalg.norm(positions[:, None] - positions, axis=2).argsort(axis=1, kind="stable")[
        :, :NEIGHBOUR_COUNT
    ]
    weights = 1 / np.arange(1, NEIGHBOUR_COUNT + 1)
    ratios = events[neighbour_indexes] @ weights / (n[neighbour_indexes] @ weights) / (events.sum() / n.sum())
    bin_indexes = np.searchsorted(list(RATE_BINS), ratios, side="right") - 1
    return [
        {"x": x, "y": y, "bin_index": bin_index}
        for (x, y), bin_index in zip(positions, bin_indexes, strict=True)
    ]
