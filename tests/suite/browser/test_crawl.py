"""`crawl` on a small documentation site."""

import gzip
import threading

import pytest

from support.rig.web import Site, redirect

TEXT = {"Content-Type": "text/plain"}


def page(title, *links):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<title>{title}</title><nav>{anchors}</nav><h1>{title}</h1><h2>Use</h2>About {title}."


def sitemap(kind, *urls):
    root = {"url": "urlset", "sitemap": "sitemapindex"}[kind]
    entries = "".join(f"<{kind}><loc>\n {url} </loc></{kind}>" for url in urls)
    space = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'\ufeff\n<?xml version="1.0"?><{root} xmlns="{space}">{entries}</{root}>'


@pytest.fixture
def other(loopback):
    return Site(loopback, {"/": page("Other")})


@pytest.fixture
def crawl(tools, site, other):
    links = ["intro", "intro#top", "api/", "/blog/news", other.url, "mailto:a@b", "logo.png"]
    site.pages |= {
        "/docs": redirect("/docs/"),
        "/docs/": page("Home", *links),
        "/docs/intro": page("Intro", "./"),
        "/docs/api/": page("API", "run"),
        "/docs/api/run": page("Run", "deep"),
        "/docs/api/deep": page("Deep"),
        "/blog/news": page("News"),
    }

    def run(path="/docs", **arguments):
        result = tools.call("crawl", url=site.url + path, **arguments)
        run.text = result.text
        return [url.removeprefix(site.url) for url in result.metadata.get("urls", [])]

    return run


def test_a_map_is_breadth_first_on_one_origin_and_reads_each_page_once(crawl, site, other, tools):
    paths = crawl()

    assert paths == ["/docs/", "/docs/intro", "/docs/api/", "/docs/api/run", "/blog/news"]
    assert f"- Intro <{site.url}/docs/intro>\n  Use\n" in crawl.text
    assert "About" not in crawl.text
    assert sorted(site.requests) == sorted(["/robots.txt", "/docs", *paths])
    assert {url for _, url in tools.asked} == {site.url + path for path in site.requests}
    assert other.requests == []


def test_a_digest_has_the_text_and_says_where_it_stopped(crawl, site):
    assert crawl(format="digest", maxPages=2) == ["/docs/", "/docs/intro"]
    assert crawl.text.endswith("/docs/intro>\n\n# Intro\n\n## Use\n\nAbout Intro.")
    assert "Stopped at maxPages" in crawl.text
    assert len(site.requests) == 4


@pytest.mark.parametrize("start", ["/3/tour/", "/3/tour/index.html", "/3/tour"])
def test_pages_under_the_starting_path_come_first_and_then_the_nearest(crawl, site, start):
    menu = ["/", "/blog/news", "/3/tourism", "/3/index.html"]
    site.pages |= {path: page(path) for path in [*menu, "/3/tour/b"]}
    site.pages |= {start: page("Tour", *menu, "/3/tour/a"), "/3/tour/a": page("A", *menu, "b")}
    assert crawl(start, maxPages=4) == [start, "/3/tour/a", "/3/tour/b", "/3/tourism"]


def test_a_sitemap_is_searched_for_the_pages_under_the_starting_path(crawl, site):
    posts = [f"/blog/{number}" for number in range(100)]
    site.pages["/sitemap.xml"] = sitemap("url", *posts, "/docs/intro", "/docs/api/")
    assert crawl("/docs/", sitemapOnly=True, maxPages=2) == ["/docs/intro", "/docs/api/"]


def test_depth_and_path_filters(crawl):
    assert crawl(maxDepth=0) == ["/docs/"]
    assert crawl(includePaths=["/api"], maxDepth=3, excludePaths=["/docs/*/deep"]) == [
        "/docs/api/",
        "/docs/api/run",
    ]
    assert crawl(includePaths=["/nothing"]) == []
    assert "path filters" in crawl.text
    assert crawl(maxPages=31) == []
    assert "maximum of 30" in crawl.text


def test_three_pages_are_read_at_once(crawl, site):
    together = threading.Barrier(3, timeout=60)
    site.pages["/docs/"] = page("Home", *"abc")
    for path in ("/docs/a", "/docs/b", "/docs/c"):
        site.pages[path] = lambda _: f"Arrival {together.wait()}"
    assert len(crawl()) == 4


def test_robots_txt_is_honoured_also_after_a_redirect(crawl, site):
    rules = "\ufeffUser-agent: *\r\nDisallow: /*/api\r\nAllow: /docs/api/$\r\nCrawl-delay: 0.01"
    site.pages |= {"/robots.txt": (200, TEXT, rules), "/docs/intro": redirect("/docs/api/deep")}

    assert crawl() == ["/docs/", "/docs/api/", "/blog/news"]
    assert "because of robots.txt: 1" in crawl.text
    assert not {"/docs/api/run", "/docs/api/deep"} & set(site.requests)


@pytest.mark.parametrize(
    ("status", "rules", "message"),
    [
        (200, "User-agent: *\nDisallow: /", "robots.txt disallows"),
        (200, "User-agent: *\nAllow: /\nUser-agent: PlainHook\nDisallow: /", "disallows"),
        (200, "User-agent: *\nCrawl-delay: 600", "600 s between pages"),
        (503, "", "answered 503"),
    ],
)
def test_a_site_that_says_no_is_not_crawled(crawl, site, status, rules, message):
    site.pages["/robots.txt"] = status, TEXT, rules
    assert crawl() == []
    assert message in crawl.text
    assert site.requests == ["/robots.txt"]


def test_pages_that_fail_are_named_and_the_rest_are_read(crawl, site, other, tools):
    del site.pages["/docs/intro"]
    site.pages["/docs/api/run"] = redirect(other.url)
    tools.denied.add(f"{site.url}/blog/news")

    assert crawl() == ["/docs/", "/docs/api/"]
    for reason in ("intro answered 404", "Permission denied", "is on another site"):
        assert reason in crawl.text
    assert "/blog/news" not in site.requests
    assert other.requests == []


def test_a_site_of_dead_links_ends_the_crawl(crawl, site):
    site.pages["/docs/"] = page("Home", *range(100))
    assert crawl() == ["/docs/"]
    assert "limit of 30 failures" in crawl.text


def test_sitemaps_may_be_indexed_gzipped_circular_or_on_another_host(crawl, site, other):
    pages = sitemap("url", f"{site.url}/docs/api/deep", other.url, f"{site.url}/docs/api/")
    index = sitemap("sitemap", f"{site.url}/index.xml", f"{other.url}/pages.xml.gz")
    other.pages["/pages.xml.gz"] = 200, {}, gzip.compress(pages.encode())
    site.pages["/index.xml"] = index
    site.pages["/robots.txt"] = 200, TEXT, f"Sitemap: {site.url}/index.xml"

    assert crawl(sitemapOnly=True) == crawl("/index.xml") == ["/docs/api/deep", "/docs/api/"]
    assert "/" not in other.requests


def test_a_sitemap_that_cannot_be_used_says_why(crawl, site):
    assert crawl(sitemapOnly=True) == []
    assert "sitemap.xml answered 404" in crawl.text

    site.pages["/sitemap.xml"] = page("Not found")
    assert crawl(sitemapOnly=True) == []
    assert "is not a sitemap" in crawl.text

    site.pages["/sitemap.xml"] = 200, {}, gzip.compress(sitemap("url", "/docs/").encode())[:-9]
    assert crawl(sitemapOnly=True) == []
    assert "cut off before the end" in crawl.text

    site.pages["/sitemap.xml"] = 200, {}, gzip.compress(b" " * 6_000_000)
    assert crawl(sitemapOnly=True) == []
    assert "limit of 5 MiB" in crawl.text

    site.pages["/sitemap.xml"] = lambda asked: sitemap("sitemap", f"{site.url}{asked.path}?more")
    assert crawl(sitemapOnly=True) == []
    assert "nested beyond the limit of 3" in crawl.text


def test_a_page_under_several_spellings_is_listed_once(crawl, site):
    site.pages["/"] = page("Home", "index.html", "a", "a/", "a?utm_source=x", "b")
    site.pages["/index.html"] = site.pages["/"]
    site.pages |= dict.fromkeys(["/a", "/a/", "/b"], page("Same"))
    assert crawl("/") == ["/", "/a", "/b"]


def test_a_sitemap_may_give_relative_addresses(crawl, site):
    site.pages["/sitemap.xml"] = sitemap("sitemap", "docs/pages.xml")
    site.pages["/docs/pages.xml"] = sitemap("url", "intro", "/blog/news")
    assert crawl("/sitemap.xml") == ["/docs/intro", "/blog/news"]
