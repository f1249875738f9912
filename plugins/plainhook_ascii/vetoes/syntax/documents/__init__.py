"""The languages of documents, and their files' names. A reader loads when a file first needs it."""

from collections.abc import Sequence
from functools import partial

import attrs

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax import grammars
from plainhook_ascii.vetoes.syntax.documents import plain, rest, text
from plainhook_ascii.vetoes.syntax.language import Language, Purpose, Verdict


def _markdown(
    source: str, proposed: Sequence[Replacement], purpose: Purpose, *, mdx: bool = False
) -> list[Verdict]:
    if not mdx and plain.stays_plain(source, proposed):
        return list(proposed)
    from plainhook_ascii.vetoes.syntax.documents import markdown

    return markdown.judge(source, proposed, purpose, mdx=mdx)


def _notebook(source: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    from plainhook_ascii.vetoes.syntax.documents import notebook

    return notebook.judge(source, proposed, purpose)


MARKDOWN = Language(judge=_markdown)
MDX = Language(judge=partial(_markdown, mdx=True))
NOTEBOOK = attrs.evolve(grammars.JSON, judge=_notebook)
REST = Language(judge=rest.judge, underlines_titles=True)
README = Language(judge=text.judge_readme, underlines_titles=True)
TEXT = Language(judge=text.judge_text, underlines_titles=True)
COMMIT_MESSAGE = Language(judge=text.judge_commit_message)
FRAGMENT = Language(judge=text.judge_fragment)
"""A piece from an unknown place in a document."""

# The notation is that of `catalog.NAMES`.
NAMES = {
    MARKDOWN: ".md .markdown .mdown .mkd .mdc",
    MDX: ".mdx",
    NOTEBOOK: ".ipynb",
    REST: ".rst .rest",
    README: "readme.txt readme.*",
    TEXT: ".txt .text license.* licence.* copying.* notice authors contributors contributing"
    " changelog changes history news todo notes install thanks",
    COMMIT_MESSAGE: "commit_editmsg merge_msg squash_msg tag_editmsg .gitmessage",
}
