"""How much of a documentation page survives extraction, beside trafilatura.

    python tests/benchmarks/pages.py SELECTOR=FILE...

SELECTOR is the CSS selector of the element in which the page's generator puts its content.
"""

import re
import sys
import warnings
from collections import Counter
from pathlib import Path

import httpx
import trafilatura
from bs4 import BeautifulSoup

from plainhook_suite.browser.document import from_html

URL = "https://docs.example.org/page.html"
TOOLS = {
    "webfetch": lambda html: from_html(httpx.URL(URL), html, plain=False).text,
    "trafilatura": lambda html: trafilatura.extract(html, output_format="markdown") or "",
    "trafilatura, favor_recall": lambda html: (
        trafilatura.extract(html, output_format="markdown", favor_recall=True) or ""
    ),
}
LINK_TARGET = re.compile(r"\]\([^()\s]*(?:\([^()]*\)[^()\s]*)*(?: \"[^\"]*\")?\)")


def words(text):
    return re.findall(r"[^\W_]+", text)


def squeezed(text):
    return "".join(words(text))


def code_lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def measure(content, output):
    """For each row of the table, how many of how many."""
    output = LINK_TARGET.sub("] ", output)
    flat, lines = squeezed(output), set(code_lines(output))
    wanted, got = Counter(words(content.get_text(" "))), Counter(words(output))
    blocks = [code for pre in content("pre") for code in pre("code", recursive=False) or [pre]]
    headings = [squeezed(line) for line in output.splitlines() if re.match(r"\s*#+ ", line)]
    checks = {
        "Code blocks with every line intact": [
            lines.issuperset(code_lines(code.get_text())) for code in blocks
        ],
        "Headings that are still headings": [
            squeezed(tag.get_text()) in headings for tag in content(re.compile("^h[1-6]$"))
        ],
        "Table cells kept": [squeezed(cell.get_text()) in flat for cell in content("td")],
    }
    return {
        "Words of the content kept": ((wanted & got).total(), wanted.total()),
        "Words of the output that are content": ((wanted & got).total(), got.total()),
        **{row: (sum(results), len(results)) for row, results in checks.items()},
    }


def main(pages):
    kept, total = Counter(), Counter()
    for page in pages:
        selector, _, file = page.rpartition("=")
        html = Path(file).read_text("utf-8")
        content = BeautifulSoup(html, "lxml").select_one(selector)
        for unseen in content(["script", "style", "button", "nav"]):
            unseen.extract()
        for tool, extract in TOOLS.items():
            for row, (part, whole) in measure(content, extract(html)).items():
                kept[row, tool] += part
                total[row, tool] += whole
    print(f"| {len(pages)} pages | {' | '.join(TOOLS)} |\n|---|{'--:|' * len(TOOLS)}")
    for row in dict.fromkeys(row for row, _ in total):
        shares = (f"{kept[row, tool] / total[row, tool]:.1%}" for tool in TOOLS)
        print(f"| {row} | {' | '.join(shares)} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # Some of these pages are XHTML.
    main(sys.argv[1:])
