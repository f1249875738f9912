"""Tells a file's language from its name or its first line."""

from pathlib import PurePath

from plainhook_ascii.syntax import formats, grammars, markup, notebook, prose
from plainhook_ascii.syntax.language import Language
from plainhook_ascii.syntax.rules import regex

# In lower case: `.ext` is an extension, `name` a whole name, `stem.*` a name with any extension
# that is not listed, and `!program` the interpreter in a shebang line.
_NAMES = {
    grammars.BASH: ".sh .bash .bats .zsh .ksh .command .bashrc .bash_profile .bash_aliases .profile"
    " .zshrc .zprofile .zshenv .envrc pkgbuild !sh !bash !zsh !ksh !dash !ash !bats",
    grammars.C: ".c",
    grammars.CPP: ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .cu .cuh .ino",
    grammars.CSHARP: ".cs .csx",
    grammars.CSS: ".css",
    grammars.DART: ".dart",
    grammars.ELIXIR: ".ex .exs !elixir",
    grammars.GO: ".go",
    grammars.HASKELL: ".hs !runghc !runhaskell",
    grammars.HCL: ".hcl .tf .tfvars .nomad",
    grammars.JAVA: ".java",
    grammars.JAVASCRIPT: ".js .cjs .mjs .jsx !node !nodejs",
    grammars.JSON: ".json .jsonc .jsonl .ndjson .geojson .webmanifest .code-workspace .map .babelrc"
    " .eslintrc .prettierrc composer.lock pipfile.lock flake.lock",
    grammars.KOTLIN: ".kt .kts .ktm",
    grammars.LUA: ".lua .rockspec !lua !luajit",
    grammars.NIX: ".nix",
    grammars.PYTHON: ".py .pyi .pyw .py3 .bzl .bazel .star sconstruct !python !pypy !uv",
    grammars.RUBY: ".rb .rbw .rake .gemspec .ru .podspec gemfile rakefile vagrantfile podfile"
    " !ruby",
    grammars.RUST: ".rs",
    grammars.SCALA: ".scala .sc .sbt",
    grammars.SOLIDITY: ".sol",
    grammars.SWIFT: ".swift !swift",
    grammars.TSX: ".tsx",
    grammars.TYPESCRIPT: ".ts .cts .mts !deno !bun !tsx !ts-node",
    grammars.YAML: ".yaml .yml .cff .clang-format",
    grammars.ZIG: ".zig .zon",
    markup.HTML: ".html .htm .vue .erb .ejs .hbs",
    markup.SVELTE: ".svelte",
    markup.PHP: ".php .phtml !php",
    markup.XML: ".xml .xhtml .svg .xsl .xslt .xsd .plist .xaml .csproj .props .resx"
    " .rss .atom .xlf .ui",
    notebook.NOTEBOOK: ".ipynb",
    prose.TEXT: ".md .markdown .mdown .mkd .mdc .txt .text .rst .adoc .asciidoc .org readme.*"
    " license.* licence.* copying.* notice authors contributors contributing changelog changes"
    " history news todo notes install thanks",
    prose.MDX: ".mdx",
    prose.COMMIT_MESSAGE: "commit_editmsg merge_msg squash_msg tag_editmsg .gitmessage",
    formats.TOML: ".toml pipfile cargo.lock poetry.lock uv.lock",
    formats.INI: ".ini .cfg .properties .editorconfig .gitconfig .gitmodules .npmrc .flake8"
    " .pylintrc .coveragerc .desktop .service .timer",
    formats.DOTENV: ".env .env.*",
    formats.GETTEXT: ".po .pot",
    formats.PATH_LIST: ".gitignore .gitattributes .dockerignore .npmignore .ignore codeowners"
    " requirements.txt constraints.txt robots.txt manifest.in",
    formats.MAKE: ".mk .mak makefile.* gnumakefile justfile",
    formats.DOCKERFILE: ".dockerfile dockerfile.* containerfile.*",
    formats.POWERSHELL: ".ps1 .psm1 .psd1 !pwsh",
    formats.SQL: ".sql",
    formats.SLASH_COMMENTS: ".scss .less .json5 .jsonnet .groovy .gradle .proto .prisma .mm .glsl"
    " .hlsl .wgsl jenkinsfile",
    formats.HASH_COMMENTS: ".pl .pm .r .jl .nim .cr .fish .tcl .awk .cmake .graphql .gql .pyx"
    " cmakelists.txt !perl !rscript !julia !fish !awk",
    formats.CSV: ".csv .tsv",
    formats.TEX: ".tex .sty .cls .bib",
    formats.BRACKETED: ".bat .cmd .lisp .el .scm .rkt .clj .cljs .edn",
    formats.DIFF: ".diff .patch .rej",
}
_LANGUAGES = {name: language for language, names in _NAMES.items() for name in names.split()}
_SHEBANG = r"\ufeff?#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*)?([A-Za-z-]*)"


def language_of(path: PurePath, text: str) -> Language:
    name = regex(r"\Arequirements[\w.-]*(?=\.txt\Z)").sub("requirements", path.name.lower())
    _, dot, extension = name.rpartition(".")
    if language := _LANGUAGES.get(name) or (dot and _LANGUAGES.get(dot + extension)):
        return language
    if shebang := regex(_SHEBANG).match(text):
        return _LANGUAGES.get(f"!{shebang[1].lower()}", formats.UNKNOWN)
    stem = name[:1] + regex(r"[.-].*").sub("", name[1:])
    return _LANGUAGES.get(f"{stem}.*", formats.UNKNOWN)


def language_of_fragment(path: PurePath) -> Language:
    """For part of a file, which may begin anywhere, even inside a string."""
    language = language_of(path, "")
    return language if language in (prose.TEXT, prose.COMMIT_MESSAGE) else formats.UNKNOWN
