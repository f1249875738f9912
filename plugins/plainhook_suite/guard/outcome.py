"""Runs one gate for the files that changed, and says what came of it."""

import asyncio
import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

import attrs

from plainhook import Context
from plainhook_suite.guard.options import Gate, RecipeGate
from plainhook_suite.guard.recipes import Package
from plainhook_suite.guard.report import excerpt_of
from plainhook_suite.guard.runner import GateRunner
from plainhook_suite.guard.vacuous import why_vacuous

_MAX_FILES_NAMED = 3
_VOLATILE = re.compile(
    r"\b\d[\d.,]* ?(?:[mnu]?s|secs?|seconds?|m|min)\b|\b\d\d?:\d\d:\d\d[\d.,]*|\b0x[\da-f]{6,}"
    r"|duration_ms:? [\d.]+|\bpytest-\d+|\(cached\)"
)


@attrs.frozen
class GateResult:
    """What one run of a gate found."""

    gate: Gate
    status: int | None
    """The exit status, or None for a timeout."""
    gaps: list[str]
    """Sentences for the user, on what the gate was to check and did not."""
    excerpt: str = ""
    fingerprint: str = ""
    """The same for two failures that differ only in timings and the like."""

    @property
    def failed(self) -> bool:
        """Whether a check failed or the time ran out."""
        return self.status != 0

    @property
    def passed(self) -> bool:
        """Whether nothing failed and nothing was left unchecked."""
        return not self.failed and not self.gaps

    @property
    def headline(self) -> str:
        """One line, such as `[guard "types" failed (exit 1)]`."""
        if not self.failed:
            return f'[guard "{self.gate.name}" passed]'
        limit = f"timed out after {self.gate.timeout:g} s"
        cause = limit if self.status is None else f"exit {self.status}"
        return f'[guard "{self.gate.name}" failed ({cause})]'

    @property
    def report(self) -> str:
        """What the model reads: the headline and an excerpt of the output."""
        return f"{self.headline}\n{self.excerpt}".rstrip()


async def check(context: Context, gate: Gate, files: Mapping[str, str]) -> GateResult:
    """Run a gate for `files`, each with the tool that changed it, within one time limit."""
    runner = GateRunner(context)
    gaps: list[str] = []
    status: int | None = None
    try:
        async with asyncio.timeout(gate.timeout):
            if isinstance(gate, RecipeGate):
                gaps = await _run_recipe(runner, gate, files)
            else:
                gaps = await _run_hook(runner, gate, files)
        status = runner.status
    except TimeoutError:
        pass
    if status == 0:
        return GateResult(gate, status, gaps)
    output = runner.output
    excerpt = await asyncio.to_thread(excerpt_of, output, list(files), context)
    # Compilers and test runners work in parallel, so the order of lines varies too.
    steady = sorted(_VOLATILE.sub("", output).splitlines())
    fingerprint = hashlib.sha256(ascii((status, steady)).encode()).hexdigest()
    return GateResult(gate, status, gaps, excerpt, fingerprint)


async def _run_hook(runner: GateRunner, gate: Gate, files: Mapping[str, str]) -> list[str]:
    """Run a hook once, or for each file if it names `GUARD_FILE`. Return what went unchecked."""
    runs = list(files.items())[-1:]
    if "GUARD_FILE" in gate.run:
        runs = [(file, tool) for file, tool in files.items() if os.path.lexists(runner.root / file)]
    reasons = [] if runs else ["the changed files are gone"]
    for file, tool in runs:
        variables = {"GUARD_TOOL": tool, "GUARD_FILE": re.sub("^-", "./-", file)}
        finished = await runner.check_in_shell(gate.run, variables)
        if finished.passed and (reason := why_vacuous(gate.run, runner.root, finished.output)):
            reasons.append(reason)
    return [f"the gate {gate.name!a} checked nothing: {each}" for each in dict.fromkeys(reasons)]


async def _run_recipe(runner: GateRunner, gate: RecipeGate, files: Mapping[str, str]) -> list[str]:
    recipe, gaps, unchecked = gate.recipe, [], []
    for folder, sources in recipe.by_folder(files, runner.root).items():
        if program := recipe.locate(folder):
            unchecked += await recipe.run(Package(folder, sources, program, runner))
        else:
            gaps.append(f"the recipe {gate.name!a} is skipped in {folder}: {recipe.installation}")
    if unchecked:
        names = _listed(unchecked, runner.root)
        gaps.append(f"the gate {gate.name!a} did not check {names}: {recipe.why_unchecked}")
    return gaps


def _listed(files: list[Path], root: Path) -> str:
    names = ", ".join(file.relative_to(root).as_posix() for file in files[:_MAX_FILES_NAMED])
    more = len(files) - _MAX_FILES_NAMED
    return f"{names} and {more} more" if more > 0 else names
