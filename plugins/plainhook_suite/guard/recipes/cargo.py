"""The `cargo` recipe."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from plainhook_suite.guard.recipes.recipe import Package, Recipe

_CHECK = ("check", "--quiet", "--workspace")
_JSON = "--message-format=json-render-diagnostics"
# Tests cannot be built for a microcontroller, nor `#[bench]` by a stable compiler.
_UNBUILDABLE_TESTS = re.compile(r"can't find crate for `test`|E0554[^\n]*\n[^\n]*benches")


class Cargo(Recipe):
    """Checks Rust with `cargo check`."""

    name = "cargo"
    markers = ("Cargo.toml",)
    suffixes = (".rs",)
    installation = "install Rust, or put cargo on PATH"
    why_unchecked = "no `mod` declares it, or a `cfg` leaves it out"

    async def run(self, project: Package) -> list[Path]:
        """Check the workspace, and return the changed sources that rustc did not read."""
        # Without `--all-targets`, cargo passes over `#[cfg(test)]` code, tests/ and examples/.
        built = await project.query(*_CHECK, "--all-targets", _JSON)
        if not built.passed and _UNBUILDABLE_TESTS.search(built.output):
            built = await project.query(*_CHECK, _JSON)
        lines = built.output.splitlines()
        diagnostics = "\n".join(line for line in lines if not _is_record(line))
        project.runner.record(built.status, diagnostics, project.folder)
        if not built.passed:
            return []
        # Cargo's paths are relative to the workspace, which is this folder or one above it.
        names = {source.name for source in project.sources}
        compiled = {name for name in _compiled_files(lines) if Path(name).name in names}
        folders = (project.folder, *project.folder.parents)
        tops = [top for top in folders if (top / "Cargo.toml").is_file()]
        return project.sources_other_than(top / name for top in tops for name in compiled)


def _is_record(line: str) -> bool:
    return line.startswith('{"reason":') and line.endswith("}")


def _compiled_files(lines: list[str]) -> Iterator[str]:
    """The sources that rustc read, from the Makefile rules that it leaves beside each artifact."""
    for record in map(json.loads, filter(_is_record, lines)):
        if "path+file:" not in record.get("package_id", ""):
            continue  # A dependency from a registry.
        for artifact in map(Path, record.get("filenames", [])):
            is_build_script = "custom-build" in record["target"]["kind"]
            pattern = "*.d" if is_build_script else f"{artifact.stem.removeprefix('lib')}.d"
            for rules in artifact.parent.glob(pattern):
                for line in os.fsdecode(rules.read_bytes()).splitlines():
                    if line.endswith(".rs:"):
                        yield line.removesuffix(":").replace("\\ ", " ")
