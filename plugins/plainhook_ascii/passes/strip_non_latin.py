"""Deletes what the tables left outside the Latin blocks. Files and the display are spared."""

from plainhook import RewritePass, hookimpl

order = 900
project_options = True

defaults = {"results": {"scope": "all"}, "transcript": {"scope": "all"}}

# Blocks rather than scripts, since the Common script holds CJK punctuation and every emoji.
_KEPT = (
    r"\x00-\x7f"  # Basic Latin
    r"\xa0-\u024f"  # Latin-1 without its controls, Latin Extended-A and -B
    r"\u2000-\u200a\u2010-\u2027\u2030-\u205e"  # General Punctuation without its invisibles
)


@hookimpl
def register_passes() -> list[RewritePass]:
    """One pass that deletes non-Latin characters from the transcript and from tool results."""
    # One character a match, so that a character kept by `map` spares only itself.
    return [
        RewritePass(
            "stripNonLatin", f"[^{_KEPT}]", "", surfaces=("transcript", "result"), skip_ascii=True
        )
    ]
