"""What the model is told of each tool: its description and its parameters."""

from functools import partial

from plainhook_suite._shared.schemas import Schema, field, parameters


def _choice(*names: str) -> Schema:
    return {"type": "string", "enum": list(names), "default": names[0]}


_text = partial(field, "string")
_flag = partial(field, "boolean")
_pixels = partial(field, "integer", minimum=0, maximum=8_000)
_paths = partial(field, "array", items={"type": "string"}, default=[])
_MODES = ["distill", "outline", "section"]
_URL = _text("Begins with http:// or https://.")

WEBFETCH = (
    "Read a web page as Markdown, without its menus. A page that needs JavaScript is rendered. "
    "For a long page, get its outline and then one section. JSON and text come as they are.",
    parameters(
        "url",
        url=_URL,
        mode=_text("The whole page (the default), its headings, or one section.", enum=_MODES),
        section=_text("An anchor such as #install, or a heading's words."),
        format=_choice("markdown", "text", "html"),
        render=_flag("Whether to run the page's scripts. By default, if they seem to draw."),
        timeout=field("number", "In seconds.", exclusiveMinimum=0, maximum=120),
    ),
)

_ACTIONS = (
    "navigate snapshot click fill select press upload viewport screenshot evaluate console close"
)

BROWSER = (
    "Drive this session's page in Chrome, to use or test a web interface. Navigate first. A "
    "snapshot lists the page's elements with refs to click, fill or select. Each result ends with "
    "the console errors, exceptions and failed requests since the last.",
    parameters(
        "action",
        action={"type": "string", "enum": _ACTIONS.split()},
        url=_text("For navigate. Begins with http:// or https://."),
        ref=_text("An element of the latest snapshot, such as e6."),
        selector=_text("In place of ref: CSS, or text=Save. It narrows a snapshot or screenshot."),
        text=_text("What fill types."),
        value=_text("For select, an option's value or label. For fill, the same as text."),
        key=_text("For press: a key such as Enter, Tab, ArrowDown or Control+a."),
        paths=_paths("For upload: files for a file input, or for a button that opens a chooser."),
        width=_pixels("For viewport."),
        height=_pixels("For viewport."),
        dialog=_choice("dismiss", "accept")
        | {"description": "How to answer a confirm or prompt that this action opens."},
        promptText=_text("What to type into a prompt that is accepted."),
        script=_text("For evaluate: JavaScript, whose value comes back as JSON."),
        fullPage=_flag("For screenshot.", default=False),
        name=_text("For screenshot: a word for the file's name."),
    ),
)

CRAWL = (
    "Read several pages of one site, by following links or from its sitemap, as far as robots.txt "
    "allows. Pages under the URL's own path come first. A map lists their titles and headings; a "
    "digest has their text as Markdown.",
    parameters(
        "url",
        url=_URL,
        format=_choice("map", "digest"),
        maxPages={"type": "integer", "minimum": 1, "maximum": 30, "default": 10},
        maxDepth=field(
            "integer", "How many links away from the first page to go.", minimum=0, default=2
        ),
        includePaths=_paths("Only paths that contain one of these. * stands for anything."),
        excludePaths=_paths("No path that contains one of these."),
        sitemapOnly=_flag("Take the pages from the sitemap, and follow no links.", default=False),
    ),
)
