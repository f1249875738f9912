"""The names of each language of code and configuration. Documents have a table of their own."""

from plainhook_ascii.vetoes.syntax import formats, grammars, markup
from plainhook_ascii.vetoes.syntax.highlighted import by_alias, for_fence
from plainhook_ascii.vetoes.syntax.language import Language

# In lower case: `.ext` is an extension, `name` a whole name, `stem.*` a name with any extension
# that is not listed, and `!program` the interpreter in a shebang line.
NAMES = {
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
    formats.TOML: ".toml pipfile cargo.lock poetry.lock uv.lock",
    formats.INI: ".ini .cfg .properties .editorconfig .gitconfig .gitmodules .npmrc .flake8"
    " .pylintrc .coveragerc .desktop .service .timer",
    formats.DOTENV: ".env .env.*",
    formats.PATH_LIST: ".gitignore .gitattributes .dockerignore .npmignore .ignore codeowners"
    " robots.txt manifest.in",
    formats.REQUIREMENTS: "requirements.txt constraints.txt requirements.in",
    formats.BATCH: ".bat .cmd",
    formats.POWERSHELL: ".ps1 .psm1 .psd1 !pwsh",
    # Pygments finds the rest by their extensions.
    by_alias("cmake"): "cmakelists.txt",
    by_alias("docker"): "dockerfile.* containerfile.*",
    by_alias("make"): "makefile.* gnumakefile justfile",
    by_alias("groovy"): "jenkinsfile",
    by_alias("perl"): "!perl",
    by_alias("r"): "!rscript",
    by_alias("julia"): "!julia",
    by_alias("fish"): "!fish",
    by_alias("awk"): "!awk",
}
_BY_NAME = {name: language for language, names in NAMES.items() for name in names.split()}
# The names after a code fence's backticks that are neither an extension nor an interpreter.
_ALIASES = {
    "batch": ".bat",
    "csharp": ".cs",
    "c#": ".cs",
    "dotenv": ".env",
    "golang": ".go",
    "haskell": ".hs",
    "javascript": ".js",
    "kotlin": ".kt",
    "powershell": ".ps1",
    "python3": ".py",
    "rust": ".rs",
    "shell": ".sh",
    "solidity": ".sol",
    "terraform": ".tf",
    "typescript": ".ts",
}


def language_named(word: str) -> Language:
    """The language of code that a fence's info word names, such as `python` or `YML`."""
    word = word.lower()
    known = _BY_NAME.get(_ALIASES.get(word, f".{word}")) or _BY_NAME.get(f"!{word}")
    return known or for_fence(word)
