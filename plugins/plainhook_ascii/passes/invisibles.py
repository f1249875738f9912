"""Removes zero-width, bidi and tag characters, except those that a script or an emoji needs."""

import re

from plainhook import RewritePass, Surface, hookimpl

order = 800
project_options = True

_INVISIBLE = (
    r"[\xad\u180e\u200b-\u200d\u2060-\u2064\ufeff"  # zero width
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # direction and shaping controls
    r"\U000e0001\U000e0020-\U000e007f]"  # tags
)
# Arabic to Sinhala, Tibetan, Myanmar, Khmer, Mongolian, Tifinagh, and their later additions.
_JOINING = (
    r"[\u0590-\u061b\u061d-\u0dff\u0f00-\u109f\u1780-\u180d\u180f-\u1cff\u2d30-\u2d7f"
    r"\ua800-\uaaff\ufb1d-\ufdff\ufe70-\ufefc\U00010a00-\U00011fff\U0001e900-\U0001e95f]"
)
_PICTURE = r"[\u2194\u2195\u2600-\u27bf\u2b1b\U0001f300-\U0001faff]"
_NEEDED = "|".join(
    [
        rf"(?<={_JOINING})[\u200c\u200d]|[\u200c\u200d](?={_JOINING})",
        rf"(?:(?<={_PICTURE})|(?<={_PICTURE}\ufe0f))\u200d(?={_PICTURE})",
        r"(?<=[\u1820-\u18aa])\u180e",  # Mongolian's vowel separator
        # The flag of a region, such as Wales. Any longer run of tags is hidden text.
        r"(?<=\U0001f3f4)[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,6}\U000e007f",
    ]
)


@hookimpl
def register_passes() -> list[RewritePass]:
    """One pass that deletes invisible characters on every surface."""
    # One character a match, so that a character kept by `map` spares only itself.
    pattern = re.compile(f"(?={_INVISIBLE})(?:({_NEEDED})|.)")
    everywhere: tuple[Surface, ...] = ("transcript", "result", "display", "file")
    return [RewritePass("invisibles", pattern, r"\1", surfaces=everywhere, skip_ascii=True)]
