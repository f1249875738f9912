"""The `webfetch` tool."""

import asyncio
from collections.abc import Sequence

from plainhook import ToolCall, ToolError, ToolResult
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, web_url
from plainhook_suite.browser.document import Heading, WebPage
from plainhook_suite.browser.reader import PageReader

_LONG_TEXT = 6_000
_MAX_HEADINGS = 200
_MAX_HEADINGS_ON_TOP = 40


async def webfetch(reader: PageReader, access: Access, call: ToolCall) -> ToolResult:
    """Return a page whole, its outline or one section, as the call's `mode` asks."""
    url, form = web_url(call.arguments["url"]), call.arguments["format"]
    section = call.arguments.get("section", "")
    mode = call.arguments.get("mode", "section" if section else "distill")
    section = section or url.fragment
    if mode == "section" and not section.strip("# "):
        raise ToolError("The mode section needs `section`: an anchor or a heading's words.")
    if mode != "distill" and form == "html":
        raise ToolError(f"The format html is the whole source. Leave it out to get the {mode}.")

    page = await reader.read(url, access, form, call.arguments.get("render"))
    source = canonical(page.url)
    if not page.text.strip():
        raise ToolError(f"{source} has no text. {page.note or _why_empty(page)}")
    if mode == "outline":
        text = _outline(page.headings) or "The page has no headings. Fetch it whole."
    elif mode == "section":
        text = await asyncio.to_thread(_section, page, section, form == "text")
    elif page.content and len(page.text) > _LONG_TEXT and len(page.headings) > 1:
        text = f"Outline:\n{_outline(page.headings, _MAX_HEADINGS_ON_TOP)}\n\n{page.text}"
    else:
        text = page.text
    # Anything but a web page stays as it was served, so that JSON is still JSON.
    label = f"Page: {page.label}" if page.content else ""
    return ToolResult(
        "\n\n".join(filter(None, [label, text, page.note and f"[{page.note}]"])),
        metadata={"url": source, "title": page.title, "rendered": page.rendered},
    )


def _section(page: WebPage, wanted: str, plain: bool) -> str:
    if text := page.section(wanted, plain):
        return text
    there = _outline(page.headings, max_level=6)
    advice = f"These exist:\n{there}" if there else "It has no headings, so fetch it whole."
    raise ToolError(f"{canonical(page.url)} has no section {wanted!r:.200}. {advice}")


def _outline(headings: Sequence[Heading], limit: int = _MAX_HEADINGS, max_level: int = 3) -> str:
    shown = [each for each in headings if each.level <= max_level or each.is_entry] or headings
    top = min((heading.level for heading in shown), default=1)
    lines = [f"{'  ' * (h.level - top)}- {h.title} (#{h.anchor})" for h in shown[:limit]]
    if len(shown) > limit:
        lines.append(f"... and {len(shown) - limit} more")
    return "\n".join(lines)


def _why_empty(page: WebPage) -> str:
    if page.content is None:
        return "The server sent an empty body."
    return "Its HTML is empty, or holds only menus, pictures or frames. The format html shows it."
