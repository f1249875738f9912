"""The engine's built-in languages, and the names and files of each."""

import re

from plainhook_ast.errors import AstError

EXTENSIONS = {
    language: tuple(f".{extension}" for extension in extensions.split())
    for language, extensions in {
        "bash": "bash bats cgi command env fcgi ksh sh tmux tool zsh",
        "c": "c h",
        "cpp": "cc hpp cpp c++ hh cxx cu ino",
        "csharp": "cs",
        "css": "css scss",
        "elixir": "ex exs",
        "go": "go",
        "haskell": "hs",
        "html": "html htm xhtml",
        "java": "java",
        "javascript": "cjs js mjs jsx",
        "json": "json",
        "kotlin": "kt ktm kts",
        "lua": "lua",
        "nix": "nix",
        "php": "php",
        "python": "py py3 pyi bzl bazel",
        "ruby": "rb rbw gemspec",
        "rust": "rs",
        "scala": "scala sc sbt",
        "solidity": "sol",
        "swift": "swift",
        "typescript": "ts cts mts",
        "tsx": "tsx",
        "yaml": "yaml yml",
    }.items()
}
_RELATED_EXTENSIONS = {"cpp": (".h",), "typescript": (".tsx",)}
"""Another language's files, which a project in this one has too."""
_ALIASES = {"c#": "csharp", "golang": "go", "node": "javascript", "shell": "bash"} | {
    extension[1:]: language
    for language, extensions in EXTENSIONS.items()
    for extension in extensions
}
_INTERPRETERS = {
    "bash": rb"(?:ba|da|k|z)?sh|bats",
    "elixir": rb"elixir",
    "javascript": rb"node|bun",
    "lua": rb"lua(?:jit)?",
    "php": rb"php",
    "python": rb"python|pypy|uv",
    "ruby": rb"ruby",
    "typescript": rb"deno|tsx|ts-node",
}


def checked_language(language: str) -> str:
    """ast-grep's name for a language or alias, such as `py`. Raises `AstError` if unknown."""
    name = language.lower()
    if name not in EXTENSIONS and name not in _ALIASES:
        reason = f"{language!a:.60} is not one of {', '.join(EXTENSIONS)}"
        raise AstError("UNSUPPORTED_LANGUAGE", reason)
    return _ALIASES.get(name, name)


def extensions_of(language: str) -> tuple[str, ...]:
    """The file extensions that are searched for a language."""
    return EXTENSIONS[language] + _RELATED_EXTENSIONS.get(language, ())


def grammar_of(language: str, name: str) -> str:
    """The grammar for a file. Only TypeScript has a second one, for `.tsx`."""
    return "tsx" if language == "typescript" and name.lower().endswith(".tsx") else language


def has_scripts(language: str) -> bool:
    """Whether a shebang line can name the language."""
    return language in _INTERPRETERS


def is_script_in(language: str, data: bytes) -> bool:
    """Whether a file's shebang line names the language."""
    return bool(re.match(rb"#!.*\b(?:%b)[\d.]*\s" % _INTERPRETERS[language], data[:200]))
