"""A multilayer perceptron with one hidden layer."""

from dataclasses import dataclass

import numpy as np

from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.learners.base import LARGE_EPISODE_COUNT, VERY_LARGE_EPISODE_COUNT, LearnerSpec
from wardcast.ml.predictors import LinearPredictor, Predictor
from wardcast.ml.stored_types import StoredType


@dataclass(frozen=True)
class MLPPredictor:
    """A network with one hidden layer of ReLU units."""

    weights: Floats
    biases: Floats
    output: LinearPredictor

    def predict_log_odds(self, values: Floats) -> Floats:
        hidden = np.asarray(values, dtype=np.float64) @ self.weights + self.biases
        return self.output.predict_log_odds(np.maximum(hidden, 0))


@dataclass(frozen=True)
class MLPLearner:
    """Each candidate averages the weight snapshots of the second half of its epochs, to reduce variance."""

    epochs: tuple[int, ...]
    epochs_between_snapshots: int
    units: int
    learning_rate: float
    penalty: float
    batches: int

    @property
    def candidates(self) -> list[str]:
        return [f"{epochs} epochs" for epochs in self.epochs]

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        from sklearn.neural_network import MLPClassifier

        model = MLPClassifier(
            (self.units,),
            alpha=self.penalty / self.batches,
            # A fixed number of steps per epoch makes epoch counts comparable across sample sizes.
            batch_size=-(-len(values) // self.batches),
            learning_rate_init=self.learning_rate,
            max_iter=self.epochs_between_snapshots,
            n_iter_no_change=self.epochs[-1],
            random_state=np.random.RandomState(seed),
            shuffle=self.batches > 1,
            warm_start=True,
        )
        snapshots, path = [], list[Predictor]()
        for epoch in range(self.epochs_between_snapshots, self.epochs[-1] + 1, self.epochs_between_snapshots):
            model.fit(values, labels)
            snapshots.append([layer.copy() for layer in model.coefs_ + model.intercepts_])
            if epoch in self.epochs:
                recent_snapshots = zip(*snapshots[len(snapshots) // 2 :], strict=True)
                hidden, output, biases, intercept = (
                    np.mean(layer_snapshots, axis=0, dtype=float) for layer_snapshots in recent_snapshots
                )
                path.append(MLPPredictor(hidden, biases, LinearPredictor(output[:, 0], float(intercept[0]))))
        return path


def make_wide_learner(episode_count: int) -> MLPLearner:
    # The penalty grows with the sample, because a fixed one would shrink a small sample's weights to zero.
    sqrt_count = episode_count**0.5
    if episode_count < LARGE_EPISODE_COUNT:
        return MLPLearner((10, 20, 30), 10, units=32, learning_rate=0.006, penalty=4 * sqrt_count, batches=4)
    if episode_count < VERY_LARGE_EPISODE_COUNT:
        return MLPLearner(
            (10, 20, 30), 10, units=32, learning_rate=0.003, penalty=1.8 * sqrt_count, batches=16
        )
    return MLPLearner(
        (10, 20, 40, 60), 10, units=64, learning_rate=0.002, penalty=2.4 * sqrt_count, batches=16
    )


SPEC = LearnerSpec(
    name="mlp",
    narrow_learner=MLPLearner((15, 30, 45), 15, units=12, learning_rate=0.06, penalty=20, batches=1),
    make_wide_learner=make_wide_learner,
    stored_types=(
        StoredType("network", MLPPredictor, {"weights": "weights", "biases": "biases", "output": "output"}),
    ),
)
