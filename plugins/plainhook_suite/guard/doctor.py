"""What `plainhook doctor` says of the gates. It looks for their programs, and runs none of them."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from plainhook import Finding
from plainhook_suite._shared.shell import read
from plainhook_suite.guard.options import Gate, RecipeGate
from plainhook_suite.guard.snapshots import project_files
from plainhook_suite.guard.vacuous import why_vacuous

_BUILTINS = ": [ [[ break continue echo exit false printf pwd read return set shift test trap true"
# After one of these, there is no telling where a program will be looked for, or if it is optional.
_UNPREDICTABLE = ". alias cd command declare eval export hash local pushd source type which"


def diagnose(gates: list[Gate], root: Path) -> list[Finding]:
    """A finding for each gate: what it runs, or why it would check nothing."""
    files = project_files(root) if gates else []
    findings = [finding for gate in gates for finding in _check(gate, root, files)]
    return findings or [Finding("guard", "no gate is set for this project, so nothing is checked")]


def _check(gate: Gate, root: Path, files: list[str]) -> Iterator[Finding]:
    covered = gate.covered(files, root)
    if isinstance(gate, RecipeGate):
        yield from _check_recipe(gate, root, covered)
    else:
        yield from _check_hook(gate, root)
    is_chosen = not (isinstance(gate, RecipeGate) and gate.needs_marker)
    if is_chosen and gate.path_filter and not covered:
        yield Finding("guard", f"the gate {gate.name!a} has no file to check in this project")


def _check_recipe(gate: RecipeGate, root: Path, covered: list[str]) -> Iterator[Finding]:
    recipe = gate.recipe
    folders = list(recipe.by_folder(covered, root))
    if not folders and not gate.needs_marker:
        folders = [root]
    programs = {folder: recipe.locate(folder) for folder in folders}
    for program in dict.fromkeys(" ".join(each) for each in programs.values() if each):
        yield Finding("guard", f"the recipe {gate.name!a} runs {program}")
    if lacking := [os.fspath(folder) for folder, program in programs.items() if not program]:
        text = f"the recipe {gate.name!a} finds no {recipe.name} for {', '.join(lacking)}"
        yield Finding("guard", text, recipe.installation)


def _check_hook(gate: Gate, root: Path) -> Iterator[Finding]:
    programs = list(dict.fromkeys(_programs(gate.run)))
    missing = [name for name in programs if not shutil.which(root / name if "/" in name else name)]
    has_fallback = "||" in gate.run and len(missing) < len(programs)
    if missing and not has_fallback:
        names = ", ".join(missing)
        text = f"the gate {gate.name!a} runs {names}, which was not found"
        yield Finding("guard", text, f"install {names}, or give its path in the gate's `run`")
    elif reason := why_vacuous(gate.run, root):
        text = f"the gate {gate.name!a} checks nothing: {reason}"
        yield Finding("guard", text, "change the gate's `run`")
    else:
        yield Finding("guard", f"the gate {gate.name!a} runs `{gate.run}`")


def _programs(script: str) -> Iterator[str]:
    """The programs that a script is sure to look for on the PATH that it was given."""
    for command in read(script).commands:
        name = command.words[0] if command.words else ""
        sets_path = any(each.startswith("PATH=") for each in command.assignments)
        if name in _UNPREDICTABLE.split() or sets_path:
            return
        is_function = f"{name}()" in script.replace(" ", "") or f"function {name}" in script
        is_program = name and name not in _BUILTINS.split() and not is_function
        # A wrapper such as `uv run` or `docker exec` has a PATH of its own.
        if is_program and not command.wrappers and not set(name) & set("$`*?~"):
            yield name
