"""What every benchmark shares: timing beside a peer, and the figure that it reports."""

import gc
import operator
import statistics
import subprocess
import time
from dataclasses import dataclass

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Figure:
    """A measurement and its target, such as `Figure("start, beside Python", 2.1, "<", 3)`."""

    what: str
    value: float
    comparison: str
    target: float
    unit: str = "x"

    @property
    def met(self):
        return COMPARISONS[self.comparison](self.value, self.target)


def race(*contenders, rounds=7):
    """Each contender's best time in seconds. They take turns, so that load slows all alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            started = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


def beside(peer, *contenders, rounds):
    """Each contender's time over the peer's: the median of their ratios within a round.

    For differences of a few percent, where one lucky round would decide a `race`.
    """
    field = [peer, *contenders]
    for each in field * 2:
        each()
    gc.collect()
    gc.freeze()  # Or a full collection of all that is imported would fall on whoever runs next.
    times = [[] for _ in field]
    for round_ in range(rounds):
        for place in range(len(field)):
            index = (place + round_) % len(field)
            times[index] += race(field[index], rounds=1)
    gc.unfreeze()
    return [statistics.median(map(operator.truediv, own, times[0])) for own in times[1:]]


def command(*argv, stdin=b"", statuses=(0,), **keywords):
    """A contender that runs a program, and fails if the program does."""

    def run():
        done = subprocess.run(argv, input=stdin, capture_output=True, **keywords)
        assert done.returncode in statuses, done.stderr.decode()

    return run
