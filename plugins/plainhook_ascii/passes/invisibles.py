"""Removes zero-width, bidi and tag characters, except those that a script or an emoji needs."""

import unicodedata

from plainhook import RewritePass, Surface, hookimpl

order = 800
project_options = True

defaults = {"syntax": {"oddSpaces": True}}

_INVISIBLE = (
    r"[\xad\u180e\u200b-\u200d\u2060-\u2064\ufeff"  # zero width
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # direction and shaping controls
    r"\u115f\u1160\u3164\uffa0\u034f"  # Hangul fillers, and the grapheme joiner
    r"\ufe00-\ufe0d\U000e0100-\U000e01ef"  # variation selectors, but for those of emoji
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
        r"(?<=[\u1100-\u115e])\u1160|\u115f(?=[\u1161-\u11a7])",  # half of a Hangul syllable
        r"\u034f(?=[\u0300-\u034e\u0591-\u05c7\u064b-\u065f])",  # keeps two accents in order
        # One selector picks a form of an ideograph or a sign. More of them are hidden text.
        r"(?<=[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff])[\U000e0100-\U000e01ef]",
        r"(?<=[\u1000-\u109f\u2100-\u2bff\u3001-\u9fff\uff01-\uff1f\U00010000-\U0003ffff])"
        r"[\ufe00-\ufe0d]",
        # The flag of a region, such as Wales. Any longer run of tags is hidden text.
        r"(?<=\U0001f3f4)[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,6}\U000e007f",
    ]
)


# ChatGPT's private-use marker for a source, which shows as `citeturn2search1`, and its space.
_CITATION = (
    r"(?: (?=\ue200[^\ue201]{0,400}\ue201(?![^\s.,;:!?])))?\ue200(?:file)?cite[\ue202\w:-]*\ue201"
)


@hookimpl
def register_passes() -> list[RewritePass]:
    """Passes that delete invisible characters and citation markers on every surface."""
    everywhere: tuple[Surface, ...] = ("transcript", "result", "display", "file")
    # One character a match, so that a character kept by `map` spares only itself.
    invisible = f"(?={_INVISIBLE})(?:({_NEEDED})|.)"
    return [
        RewritePass("invisibles", invisible, r"\1", surfaces=everywhere, trigger=_may_be_invisible),
        RewritePass("citations", _CITATION, "", surfaces=everywhere, trigger=_is_private_use),
    ]


def _may_be_invisible(character: str) -> bool:
    """Format characters, marks that take no room, and fillers."""
    is_filler = character in "\u115f\u1160\u3164\uffa0"
    return is_filler or unicodedata.category(character) in ("Cf", "Mn")


def _is_private_use(character: str) -> bool:
    return unicodedata.category(character) == "Co"
