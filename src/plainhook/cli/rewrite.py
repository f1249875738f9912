"""`plainhook rewrite`."""

import io
import sys
from collections.abc import Iterator

import click

from plainhook.cli.settings import Settings, pass_settings
from plainhook.errors import PlainhookError
from plainhook.files import BOM

_BLOCK_BYTES = 256 * 1024


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@pass_settings
def rewrite(settings: Settings, file: io.BufferedReader) -> None:
    """Filter FILE or standard input to standard output, as UTF-8.

    Every character is substituted, wherever it stands. For source files use `plainhook fix`.
    """
    host = settings.host()
    for index, text in enumerate(_whole_lines(file)):
        bom = BOM if index == 0 and text.startswith(BOM) else ""
        sys.stdout.buffer.write((bom + host.rewrite(text.removeprefix(bom))).encode())
        sys.stdout.buffer.flush()


def _whole_lines(file: io.BufferedReader) -> Iterator[str]:
    """The text as it arrives, cut only at line ends, since passes work on lines."""
    held: list[bytes] = []
    lines_before = 0
    while (block := file.read1(_BLOCK_BYTES)) or any(held):
        cut = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        if block and not cut:
            held.append(block)
            continue
        data, held = b"".join([*held, block[:cut]]), [block[cut:]]
        try:
            yield data.decode()
        except UnicodeDecodeError as error:
            line = lines_before + data.count(b"\n", 0, error.start) + 1
            raise PlainhookError(f"{file.name}: line {line} is not UTF-8") from None
        lines_before += data.count(b"\n")
