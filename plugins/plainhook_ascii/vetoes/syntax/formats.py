"""Formats with no ast-grep grammar in which more than Pygments' comments is known.

A pattern for something that may be left open runs to the end, so that no search starts over.
"""

from collections.abc import Iterator
from functools import partial

import attrs

from plainhook_ascii.vetoes.syntax.grammars import CONTINUATION, directive
from plainhook_ascii.vetoes.syntax.language import Language, Node, by_pattern, throughout
from plainhook_ascii.vetoes.syntax.rules import (
    CODE,
    COMMENT,
    LITERAL,
    MESSAGE,
    SUBSTITUTION,
    data,
    keep_all,
)
from plainhook_ascii.vetoes.syntax.string_usage import StringUsage, Surroundings, in_config

_inexact = partial(Language, exact=False)
_KEY = data("it is part of a key")
_DOUBLE = r'"(?:[^"\\\n]|\\\r?(?s:.))*+"?'
_TRIPLE = r'"""(?:[^\\]|\\(?s:.))*?(?:"{3,5}|\\?\Z)' + r"|'''(?s:.*?)(?:'{3,5}|\Z)"

_INI_BARE = r"""\A(?=[ \t]*[\[=:#;"'`])|[ \t\xa0]?[#;]|[ \t]\Z"""

_lex_toml = by_pattern(
    (r"(#.*)", "comment"),
    (r"^[ \t]*(\[[^\n,#=]*\])[ \t]*(?=#|\r?$)", _KEY),
    (rf"({_TRIPLE}|{_DOUBLE}|'[^'\n]*+'?)", "string"),
)


def _toml(text: str) -> Iterator[Node]:
    import tomllib

    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        yield 0, 0, "error"
    yield from _lex_toml(text)


def _in_ini(around: Surroundings) -> StringUsage:
    """Some readers take `#` or `;` for a comment, in the middle of a value or after a space."""
    return StringUsage(in_config(around).kind, "" if around.opener else _INI_BARE)


TOML = _inexact(_toml, in_config)
INI = _inexact(
    by_pattern(
        (r"^[ \t]*((?:[#;]|^!).*)", "comment"),
        (r"^[ \t]*(\[.*)", _KEY),
        (r"""^[^=:\n]*+[=:][ \t]*("[^"\n]*"|'[^'\n]*')(?=[ \t]*\r?$)""", "string"),
        (r"^[^=:\n]*+[=:][ \t]*(\S[^\r\n]*)", "bare"),
    ),
    _in_ini,
    line_tokens=rf"{CONTINUATION}|^[ \t]*[#;!]",
)
DOTENV = _inexact(
    by_pattern(
        (r"(?<!\S)(#.*)", "comment"),
        (r"""=[ \t]*("(?:[^"\\]|\\(?s:.))*+"?|'[^']*+'?)""", "string"),
        # A value with no space may be read by a shell, which a new space or bracket would upset.
        (r"=([^\s#]++(?: ++[^\s#]++)++)", "bare"),
        (r"=(\S+)", LITERAL),
    ),
    _in_ini,
    expansions=(SUBSTITUTION,),
)
PATH_LIST = Language(by_pattern((r"^(#.*)", "comment")), line_tokens=CONTINUATION)
REQUIREMENTS = Language(by_pattern((r"(?<!\S)(#.*)", "comment")), line_tokens=CONTINUATION)

# PowerShell reads curly quotes as quotes.
_PS_DOUBLE, _PS_SINGLE = r'"\u201c-\u201e', r"'\u2018-\u201b"
POWERSHELL = _inexact(
    by_pattern(
        (r"(<#(?s:.*?)(?:#>|\Z)|(?<![^\s;(){}])#.*)", "comment"),
        (r"""(@"\r?\n(?s:.*?)(?:^"(?=@)|\Z)|@'\r?\n(?s:.*?)(?:^'(?=@)|\Z))""", "string"),
        (
            rf"([{_PS_DOUBLE}](?:\$\([^()]*+\)|[^{_PS_DOUBLE}`]|`(?s:.)|[{_PS_DOUBLE}]{{2}})*+.?"
            rf"|[{_PS_SINGLE}](?:[^{_PS_SINGLE}]|[{_PS_SINGLE}]{{2}})*+.?)",
            "string",
        ),
        (r"(`.)", LITERAL),
    ),
    directives=(directive(r"(?i:#requires).*"),),
    string_tokens=r"`.|[\u2018-\u201e]|\$\w+\?",
    expansions=((r"\$\((?:[^()]|\([^()]*+\))*+\)", SUBSTITUTION[1]),),
)
# `cmd` reads a line from the left, so the words of an `echo` are known up to its first operator.
_ECHOED = MESSAGE.plus(r"[()^]|(?i:\A\s*(?:on|off|/)?\s*\Z)", (r"%[^%\s]*%|![^!\s]*!", CODE))
_BATCH_COMMENT = COMMENT.plus(r"[(){}$%^]|/\?", directive(r"\A\S+"))
BATCH = Language(
    by_pattern(
        (r"(\^\r?\n.*)", LITERAL),  # It continues the line above.
        (r"^[ \t]*(?:@?(?=(?i:rem)[ \t])|(?=::[ \t\w]))(.*)", _BATCH_COMMENT),
        (r"^[ \t]*@?(?i:echo)[ \t]([^\n<>|&^]*+)(?=$|&)", attrs.evolve(_ECHOED, place="printed")),
    )
)
UNKNOWN = throughout(keep_all("nothing is known to be safe in this kind of file"))
FRAGMENT = throughout(keep_all("the text to replace was not found in a file on this machine"))
