"""Documents, and the names of their files."""

from plainhook_ascii.syntax import notebook, prose

# The notation is that of `catalog.NAMES`.
NAMES = {
    notebook.NOTEBOOK: ".ipynb",
    prose.TEXT: ".md .markdown .mdown .mkd .mdc .txt .text .rst .adoc .asciidoc .org readme.*"
    " license.* licence.* copying.* notice authors contributors contributing changelog changes"
    " history news todo notes install thanks",
    prose.MDX: ".mdx",
    prose.COMMIT_MESSAGE: "commit_editmsg merge_msg squash_msg tag_editmsg .gitmessage",
}
FRAGMENTS = (prose.TEXT, prose.COMMIT_MESSAGE)
"""The languages that can judge a piece from an unknown place in a file."""
