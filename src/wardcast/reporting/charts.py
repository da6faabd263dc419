"""Scales and series for the SVG macros in templates/charts.html."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

type Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    step: float
    is_percent: bool = False

    @classmethod
    def from_values(cls, title: str, values: Iterable[float | None], is_percent: bool = False) -> Axis:
        """Return an axis that covers `values`, with round limits and at most about six ticks."""
        non_null_values = [value for value in values if value is not None] or [0]
        low, high = min(non_null_values), max(non_null_values)
        min_step = (high - low) / 5 or 0.01
        power = 10.0 ** floor(log10(min_step))
        step = next(
            multiplier * power for multiplier in (1, 2, 5, 10) if multiplier * power >= min_step * 0.999
        )
        first_index = floor(low / step + 1e-9)
        return cls(
            title, first_index * step, max(ceil(high / step - 1e-9), first_index + 1) * step, step, is_percent
        )

    def normalize(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def format_position(self, value: float) -> str:
        """Return the position of `value` on the axis as a CSS percentage, clamped to 0% to 100%."""
        return f"{100 * min(max(self.normalize(value), 0), 1):.1f}%"

    def get_ticks(self) -> list[tuple[float, str]]:
        values = [
            round(self.low + index * self.step, 10)
            for index in range(round((self.high - self.low) / self.step) + 1)
        ]
        return [
            (value, (f"{100 * value:zg}%" if self.is_percent else f"{value:zg}").replace("-", "−"))
            for value in values
        ]


class LogAxis(Axis):
    @classmethod
    def from_range(cls, title: str, values: Sequence[float]) -> LogAxis:
        """Return an axis with a margin around `values`, so that no marker is clipped."""
        return cls(title, min(values) / 1.3, max(values) * 1.3, step=10)

    def normalize(self, value: float) -> float:
        return log10(value / self.low) / log10(self.high / self.low)

    def get_ticks(self) -> list[tuple[float, str]]:
        multipliers = (1, 2, 5) if self.high < 1000 * self.low else (1,)
        powers = range(floor(log10(self.low)), ceil(log10(self.high)))
        values = (multiplier * self.step**power for power in powers for multiplier in multipliers)
        return [(value, f"{value:,.0f}") for value in values if self.low <= value <= self.high]


@dataclass(frozen=True)
class Series:
    """`shape` is line, area, dots or whiskers. Whiskers join consecutive pairs of `points`."""

    shape: str
    css_class: str
    points: Sequence[Point]
    label: str | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]


def build_percent_axis(title: str) -> Axis:
    return Axis(title, 0, 1, 0.2, is_percent=True)
