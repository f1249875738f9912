"""The rule for a comment, from how it opens."""

import re
from functools import lru_cache

from plainhook_ascii.vetoes.syntax.language import Language
from plainhook_ascii.vetoes.syntax.rules import COMMENT, PLAIN, Rule, either, regex

_OPENER = r"/\*|\{-|--\[=*\[|=begin|<#|<!--|//|--|."
_BLOCKS = {
    # Several languages nest these, and in Rust a third character makes it documentation.
    # Tokens overlap, as in `/**/`, so each takes only its first character.
    "/*": r"\A/\*(?:!|\*{1,2}(?!/))?|/(?=\*)|\*(?=/)",
    "{-": r"\{-#?|-\}",
    "=begin": r"^=(?:begin|end)\s?",
    "<#": r"<(?=#)|#(?=>)",
}
_SHEBANG = (r"\A#!.*", "it is part of a directive")
# Some parsers end a comment at these and read on as code.
_AFTER_A_BREAK = (r"[\x85\u2028\u2029].*|\r[^\n].*", "it may be past the end of the comment")


def opener_at(text: str, start: int) -> str:
    """The characters that open the comment at `start`, such as `#` or `/*`."""
    match = regex(_OPENER).match(text, start)
    return match[0] if match else ""


def is_line(opener: str) -> bool:
    """Whether a comment with this opener runs to the end of the line."""
    return opener not in _BLOCKS and not opener.startswith("--[")


@lru_cache(maxsize=256)
def rule_for(language: Language, opener: str, certain: bool) -> Rule:
    """The rule for a comment. After a parse error it is not `certain`, and the rule is stricter."""
    protected = language.directives
    if is_line(opener):
        suffix = "/{0,2}!?" if opener == "//" else "!?"
        tokens = either(language.line_tokens, rf"^[ \t]*{re.escape(opener)}{suffix}")
        protected = (_SHEBANG, _AFTER_A_BREAK, *protected)
    else:
        level = opener.count("=")
        tokens = _BLOCKS.get(opener) or rf"\A--\[={{{level}}}\[|\]={{{level}}}\]+"
    rule = COMMENT if certain else PLAIN
    return rule.plus(either(language.comment_tokens, tokens, r"\A."), *protected)
