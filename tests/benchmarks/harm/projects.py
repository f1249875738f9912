"""Harm to a project: its own tests before and after each tool, and files that no longer parse."""

from benchmarks import parsers
from benchmarks.harm import places
from benchmarks.harm.corpus import copy_of, texts
from benchmarks.harm.suites import run_tests
from benchmarks.harm.tally import ORIGINAL, Tally
from benchmarks.harm.tools import changes


def measure(project, tools):
    tally, before, title = Tally(), texts(project.folder), project.folder.name
    baseline = _results_with(project, {})
    if not baseline.passed:
        raise RuntimeError(f"no test of {title} passes even before a change")
    tally.count(ORIGINAL, "projects")
    tally.count(ORIGINAL, "tests", baseline.passed)
    runs = [({}, baseline)]
    for label, tool in tools.items():
        changed = changes(tool, project.folder, before)
        results = next((results for same, results in runs if same == changed), None)
        if results is None:
            results = _results_with(project, changed)
            if results.new_failures(baseline):  # Some tests measure time, and fail by chance.
                again = _results_with(project, changed)
                results = min(results, again, key=lambda each: each.new_failures(baseline))
            runs.append((changed, results))
        if count := results.new_failures(baseline):
            examples = sorted(results.failed - baseline.failed)[:5]
            tally.fail(label, "new failures", f"{title}: {count}, such as {examples!a}", count)
            tally.count(label, "projects failing")
        tally.count(label, "files changed", len(changed))
        for name, text in changed.items():
            shape = parsers.shape(name.suffix, before[name])
            if shape and parsers.shape(name.suffix, text) != shape:
                tally.fail(label, "files broken", f"{title}/{name}")
        for name, text in (before | changed).items():
            places.count_in_source(tally, label, name, text)
    for name, text in before.items():
        places.count_in_source(tally, ORIGINAL, name, text)
    return tally


def _results_with(project, changed):
    with copy_of(project.folder) as copy:
        for name, text in changed.items():
            (copy / name).write_bytes(text.encode())
        return run_tests(project, copy)
