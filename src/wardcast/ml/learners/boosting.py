"""The hyperparameters that XGBoost and LightGBM share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BoostingLearner:
    rounds: tuple[int, ...]
    learning_rate: float
    depth: int
    column_fraction: float = 1
    penalty: float = 10

    @property
    def candidates(self) -> list[str]:
        return [f"{rounds} rounds at depth {self.depth}" for rounds in self.rounds]
