"""Run benchmarks and print a table: `python tests/benchmarks/run.py [NAME ...]`.

Each `bench_NAME.py` beside this file has a `measure()` that yields figures. Exit 1 on a miss.
"""

import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def main(names):
    sys.path.append(os.fspath(HERE.parent))  # for the test rig
    every = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if unknown := [name for name in names if name not in every]:
        return f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(every)}."
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores\n")
    print("| Benchmark | What | Measured | Target | |\n|---|---|--:|--:|---|")
    missed = False
    for name in names or every:
        for figure in importlib.import_module(f"bench_{name}").measure():
            value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
            target = f"{figure.comparison} {figure.target:g}{figure.unit}"
            verdict = "" if figure.met else "missed"
            row = (name, figure.what, value + figure.unit, target, verdict)
            print("|", " | ".join(row), "|", flush=True)
            missed |= not figure.met
    return missed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=f"{home}/config", XDG_STATE_HOME=f"{home}/state")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        sys.exit(main(sys.argv[1:]))
