"""Measure harm to real files: `PYTHONPATH=tests python -m benchmarks.harm CORPUS...`.

Each corpus is reported apart, and none is changed. Exit 1 if plainhook misses a target.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harm import corpus, documents, projects, replay, report
from benchmarks.harm.tally import Tally
from benchmarks.harm.tools import OURS, PEERS

PARTS = ("projects", "documents", "replay")


def measure(part, member, arguments):
    """One job, in a process of the pool."""
    if part == "replay":
        return replay.measure(member.folder, arguments.seed)
    return {"projects": projects, "documents": documents}[part].measure(member, tools(arguments))


def tools(arguments):
    return OURS if arguments.no_peers else OURS | PEERS


def run(members, arguments):
    """Print one corpus's tables, and return the targets that were missed."""
    jobs = [
        (part, member)
        for part in arguments.only or PARTS
        for member in members[part]
        if not arguments.name or member.folder.name in arguments.name
    ]
    total, by_project = Tally(), []
    with ProcessPoolExecutor(arguments.jobs) as pool:
        futures = [pool.submit(measure, *job, arguments) for job in jobs]
        for (part, member), future in zip(jobs, futures, strict=True):
            total += (tally := future.result())
            if part == "projects":
                by_project.append((member, tally))
            print(f"{part}: {member.folder.name} done", file=sys.stderr)
            for tool, failure in tally.failures:
                if tool not in PEERS:
                    print(f"  [{tool}] {failure}", file=sys.stderr)
    for table in report.tables(total, by_project, tools(arguments)):
        print(table, end="\n\n", flush=True)
    return list(report.missed_targets(total, tools(arguments)))


def main():
    parser = argparse.ArgumentParser(prog="benchmarks.harm", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--only", action="append", choices=PARTS, help="run only this part")
    parser.add_argument("--name", action="append", help="only this project or collection")
    parser.add_argument("--no-peers", action="store_true", help="measure plainhook alone")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    parser.add_argument("--seed", type=int, default=0, help="choose other edits")
    arguments = parser.parse_args()
    try:
        loaded = {folder: corpus.load(folder) for folder in arguments.corpora}
    except ValueError as error:
        parser.error(str(error))
    names = {member.folder.name for pair in loaded.values() for group in pair for member in group}
    if unknown := set(arguments.name or ()) - names:
        parser.error(f"no corpus has {', '.join(sorted(unknown))}")
    missed = []
    for folder, (sources, collections) in loaded.items():
        print(f"## {folder.resolve().name}\n", flush=True)
        members = {"projects": sources, "documents": collections, "replay": sources + collections}
        missed += [f"Missed in {folder}: {target}" for target in run(members, arguments)]
    print(*missed or ["Every target is met."], sep="\n")
    return bool(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=f"{home}/config", XDG_STATE_HOME=f"{home}/state")
        sys.exit(main())
