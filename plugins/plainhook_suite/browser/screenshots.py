"""Saves a screenshot where git does not see it, and shows it to the model."""

import base64
import time
from pathlib import Path

import attrs

from plainhook import Image, ToolResult
from plainhook_suite.browser.options import BrowserOptions

# A model provider that is sent a larger picture refuses this request and every later one.
_MAX_PIXELS = 8_000
_MAX_IMAGE_BYTES = 3_500_000


@attrs.frozen
class Screenshots:
    """The folder of screenshots: `artifactsDir`, under the project's root."""

    _root: Path
    _artifacts_dir: str

    def keep(self, png: bytes, name: str) -> ToolResult:
        """Save a PNG, and return its path with the picture, unless that is too large to show."""
        folder = self._root / Path(self._artifacts_dir).expanduser()
        path = folder / f"{time.time_ns() // 1_000_000}-{name}.png"
        width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
        text, metadata = f"Took a screenshot of {width} by {height} pixels. ", {}
        try:
            self._prepare(folder)
            path.write_bytes(png)
        except OSError as error:
            text += f"It was not saved in {folder}: {error.strerror}. See artifactsDir."
        else:
            text += f"It is saved as {path}"
            metadata["path"] = str(path)
        if max(width, height) > _MAX_PIXELS or len(png) > _MAX_IMAGE_BYTES:
            text += "\nIt is too large to show. Take one of the window, or of an element."
            return ToolResult(text, metadata=metadata)
        return ToolResult(text, metadata=metadata, images=(Image(base64.b64encode(png).decode()),))

    def _prepare(self, folder: Path) -> None:
        """Make the folder, with a .gitignore unless it is an existing folder of the user's."""
        is_ours = self._artifacts_dir == BrowserOptions().artifacts_dir or not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        if is_ours and not (ignore_file := folder / ".gitignore").exists():
            ignore_file.write_text("# Screenshots taken by plainhook.\n*\n", encoding="ascii")
