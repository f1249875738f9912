"""Recognises a user's own command that passes only because it looked at nothing."""

import json
import re
from contextlib import suppress
from pathlib import Path

_FOUND_NOTHING = re.compile(
    r"""^(?: warning:\ No\ Python\ files\ found          # ruff
           | No\ Python\ files\ are\ present             # black
           | go:\ warning:\ .*\ matched\ no\ packages
           | No\ test(?:s|\ files)\ found                # jest and vitest with --passWithNoTests
           | Ran\ 0\ tests\ in                           # unittest before Python 3.12
           | 0\ (?:passing|examples)\b                   # mocha, rspec
        ).*""",
    re.VERBOSE | re.MULTILINE,
)
_NPM_SCRIPT = re.compile(r"\s*(?:npm|pnpm|yarn|bun)(?: run)?(?: -s| --silent)? ([\w:.-]+)\s*")
_LONE_TSC = re.compile(
    r"\s*(?:(?:npx|bunx|bun x|pnpm(?: exec)?|yarn) )?(?:vue-)?tsc(?: --noEmit)?\s*"
)
_NO_FILES = re.compile(r'"files"\s*:\s*\[\s*\]')


def why_vacuous(command: str, root: Path, output: str = "") -> str:
    """Why a passing command checked nothing, as when it prints "No tests found", or ""."""
    if message := _FOUND_NOTHING.search(output):
        return f"it printed {message[0].strip()!a:.100}"
    if _is_lone_tsc(command, root) and _lists_only_references(root / "tsconfig.json"):
        return "tsconfig.json only lists references, so use `tsc -b` or the tsc recipe"
    return ""


def _is_lone_tsc(command: str, root: Path) -> bool:
    """Whether a command is only `npx tsc --noEmit` or the like, perhaps through `npm run`."""
    if script := _NPM_SCRIPT.fullmatch(command):
        with suppress(OSError, ValueError, LookupError, TypeError):
            command = str(json.loads((root / "package.json").read_bytes())["scripts"][script[1]])
    return all(_LONE_TSC.fullmatch(alternative) for alternative in command.split("||"))


def _lists_only_references(tsconfig: Path) -> bool:
    try:
        text = tsconfig.read_text("utf-8", errors="replace")
    except OSError:
        return False
    return bool(_NO_FILES.search(text)) and not re.search(r'"include"\s*:\s*\[\s*"', text)
