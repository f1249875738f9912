"""The `go` recipe."""

from pathlib import Path

from plainhook_suite.guard.recipes.recipe import Package, Recipe

_BUILT_FILES = "".join(
    "{{range ." + kind + '}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}'
    for kind in ("GoFiles", "CgoFiles", "TestGoFiles", "XTestGoFiles")
)


class Go(Recipe):
    """Checks Go with `go test`."""

    name = "go"
    markers = ("go.mod",)
    suffixes = (".go",)
    installation = "install Go, or put go on PATH"
    why_unchecked = "a build constraint or its folder's name leaves it out of ./..."

    async def run(self, project: Package) -> list[Path]:
        """Test every package, and return the changed sources that none of them builds."""
        listing = await project.query("list", "-e", "-f", _BUILT_FILES, "./...")
        has_packages = "matched no packages" not in listing.output  # `go test` would fail for that.
        if has_packages and not (await project.check("test", "./...")).passed:
            return []
        return project.sources_other_than(map(Path, listing.output.splitlines()))
