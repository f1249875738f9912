"""The engine's built-in languages, and the file extensions of each."""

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


def checked_language(language: str) -> str:
    if language.lower() not in EXTENSIONS:
        raise AstError(
            "UNSUPPORTED_LANGUAGE", f"{language!a:.60} is not one of {', '.join(EXTENSIONS)}"
        )
    return language.lower()
