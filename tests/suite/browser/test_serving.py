"""Pages as servers really send them, and the limits on fetching them."""

import asyncio
import gzip
import socket
import threading
import zlib

import pytest

from plainhook import ToolError
from plainhook_suite.browser import access
from support.rig.web import APP_PAGES, SocksProxy, redirect

CAFE = "caf\xe9 \N{EURO SIGN}5"
JAPAN = "\u65e5\u672c\u8a9e"
MIB = 1024 * 1024
COUNT = str(list(range(200))).encode()
PACKED = gzip.compress(COUNT, mtime=0)


def serve(site, content_type, body, status=200, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    site.pages["/"] = (
        status,
        headers | ({"Content-Type": content_type} if content_type else {}),
        body,
    )
    return site.url


@pytest.mark.parametrize(
    ("content_type", "body", "text"),
    [
        ("text/html", f"<p>{CAFE}".encode(), CAFE),
        ('TEXT/HTML; Charset="ISO-8859-1"', f"<p>{CAFE}".encode("cp1252"), CAFE),
        ("text/html", f"<meta charset=shift_jis><p>{JAPAN}".encode("shift_jis"), JAPAN),
        ("text/html; charset=utf-8", f"<meta charset=koi8-r><p>{CAFE}".encode(), CAFE),
        ("text/html; charset=iso-8859-1", f"<p>{CAFE}".encode("utf-8-sig"), CAFE),
        ("text/html; charset=nonsense", f"<p>{CAFE}".encode(), CAFE),
        ("text/html", f"<p>{CAFE}".encode("utf-16"), CAFE),
        (None, f"\r\n<!DOCTYPE HTML><P>{CAFE}".encode("utf-8-sig"), CAFE),
        ("application/xhtml+xml", f'<?xml version="1.0"?><html><p>{CAFE}</p></html>', CAFE),
        ("text/html", "<p>one\r\ntwo<pre>a\r\n b\r\n</pre>", "one\ntwo\n\n```\na\n b\n```"),
        ("text/html", "<p>one</div></b><p a='>'>two\0</body></html><p>end", "one\n\ntwo\n\nend"),
        ("text/html", "<a href='http://[bad'>link</a>", "link"),
        pytest.param("text/html", "<div><font>" * 2000 + "deep", "deep", id="never closed"),
    ],
)
def test_html_gives_its_text(tools, site, content_type, body, text):
    result = tools.text("webfetch", url=serve(site, content_type, body))
    assert result == f"Page: <{site.url}/>\n\n{text}"


@pytest.mark.parametrize(
    ("content_type", "text", "encoding"),
    [
        ("application/json", f'{{"a": "<p>{CAFE}"}}', "utf-8-sig"),
        ("text/plain", f"<b>  {CAFE}\r\n", "utf-16"),
        ("text/csv; charset=windows-1252", f"a;{CAFE}", "cp1252"),
        ("video/mp2t", "let a: number", "utf-8"),
        (None, "a < b", "utf-8"),
        ("application/json", f'{{"tag": "<meta charset=gbk>", "name": "{JAPAN}"}}', "utf-8"),
        ("text/markdown", f'<meta charset="koi8-r"> is a tag. {CAFE}', "utf-8"),
        (None, f"<project><!-- <meta charset=gbk> -->{JAPAN}</project>", "utf-8"),
        ("application/xml", f"<?xml version='1.0'?><a><meta charset='gbk'/>{CAFE}</a>", "utf-8"),
        ("text/xml", f'<?xml version="1.0" encoding="windows-1252"?><a>{CAFE}</a>', "cp1252"),
    ],
)
def test_other_text_comes_as_it_is(tools, site, content_type, text, encoding):
    assert tools.text("webfetch", url=serve(site, content_type, text.encode(encoding))) == text


def test_a_wrong_encoding_is_named_as_the_cause_of_lost_characters(tools, site):
    text = tools.text("webfetch", url=serve(site, "text/html;charset=utf-8", b"caf\xe9 au lait"))
    assert text.endswith("au lait\n\n[Some characters are lost: the page is not valid utf-8.]")


@pytest.mark.parametrize(
    ("content_type", "body", "headers", "message"),
    [
        ("image/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "binary file (image/png, 16 bytes)"),
        ("text/html", b"%PDF-1.7 stream", {}, "is a binary file"),
        (None, gzip.compress(b"a", mtime=0), {}, "binary file (no content type"),
        ("text/plain", b"", {}, "empty body"),
        ("text/html", b"<nav>Menu</nav><img src=a>", {}, "only menus, pictures or frames"),
        ("text/html", b"not gzip", {"Content_Encoding": "gzip"}, "compression is damaged"),
        ("text/plain", PACKED[:-30], {"Content_Encoding": "gzip"}, "cut off before the end"),
        ("text/plain", PACKED[:-4], {"Content_Encoding": "gzip"}, "cut off before the end"),
        ("text/plain", PACKED + PACKED[:40], {"Content_Encoding": "gzip"}, "cut off"),
        ("text/plain", PACKED + b"more", {"Content_Encoding": "gzip"}, "compression is damaged"),
        ("text/plain", zlib.compress(COUNT)[:-9], {"Content_Encoding": "deflate"}, "cut off"),
        ("text/plain", zlib.compress(COUNT) * 2, {"Content_Encoding": "deflate"}, "damaged"),
        ("text/plain", b"packed", {"Content_Encoding": "br"}, "compressed with br"),
        ("text/plain", b"half", {"status": 206}, "sent only a part"),
        ("text/html", b"<p>half", {"Content_Length": "100"}, "without sending complete"),
        ("text/html", b"", {"Content_Length": str(6 * MIB)}, "limit of 5 MiB"),
        (
            "text/html",
            gzip.compress(b" " * 6 * MIB, mtime=0),
            {"Content_Encoding": "gzip"},
            "5 MiB",
        ),
        ("application/json", b'{"why": "no key"}', {"status": 401}, 'ized.\nIt says: {"why"'),
        ("text/html", b"<script></script>Gone", {"status": 404}, "answered 404 Not Found."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_text_says_why(tools, site, content_type, body, headers, message):
    assert message in tools.error("webfetch", url=serve(site, content_type, body, **headers))
    assert tools.chromium.starts == []


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(COUNT[:50]) + gzip.compress(COUNT[50:])),
        ("X-GZIP", PACKED),
        ("gzip, gzip", gzip.compress(PACKED)),
        ("deflate", zlib.compress(COUNT)),
        ("deflate", zlib.compress(COUNT, wbits=-15)),
        ("utf-8", COUNT),
    ],
    ids=["two members", "old name", "twice", "deflate", "raw deflate", "no compression"],
)
def test_a_compressed_body_is_read_whole(tools, site, encoding, body):
    url = serve(site, "text/plain", body, Content_Encoding=encoding)
    assert tools.text("webfetch", url=url) == COUNT.decode()


def test_a_socks_proxy_carries_the_download_and_the_browser(
    make_tools, site, loopback, monkeypatch
):
    def loopback_only(host, *arguments, look_up=socket.getaddrinfo, **keywords):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror("Only the proxy knows this name")
        return look_up(host, *arguments, **keywords)

    site.pages |= APP_PAGES
    proxy = SocksProxy(loopback, site)
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("ALL_PROXY", proxy.url)
    assert "7 lamps" in make_tools(proxied=True).text("webfetch", url="http://shop.test/app")
    assert "shop.test" in proxy.hosts


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(tools, site, monkeypatch):
    def error(proxy):
        monkeypatch.setenv("ALL_PROXY", proxy)
        text = tools.error("webfetch", url=site.url)
        assert "hunter2" not in text
        return text

    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "ALL_PROXY cannot be used" in error(f"socks4://me:hunter2@{address}")
        threading.Thread(target=lambda: ours.accept()[0].sendall(b"HTTP/1.0 400")).start()
        assert f"(ALL_PROXY is socks5://{address})" in error(f"socks5://me:hunter2@{address}")


def test_a_body_that_never_ends_meets_the_size_or_the_time_limit(tools, site):
    done = threading.Event()

    def endless(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not done.wait(0.02 if "slow" in handler.path else 0):
            handler.wfile.write(b"a" if "slow" in handler.path else b"a" * MIB)

    site.pages["/"] = endless
    assert "limit of 5 MiB" in tools.error("webfetch", url=site.url)
    assert "limit of 0.3 s" in tools.error("webfetch", url=f"{site.url}?slow", timeout=0.3)
    done.set()


def test_a_server_that_is_not_running_is_named(tools):
    with socket.socket() as ours:  # Bound, so that nobody else can be listening there.
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/"
        assert "connection was refused" in tools.error("webfetch", url=url)


def test_permission_is_asked_before_every_hop(tools, site):
    moved = '<meta http-equiv="refresh" content="0; url=c">'
    site.pages |= {"/a": redirect("/b"), "/b": moved, "/c": "Arrived"}
    assert tools.text("webfetch", url=f"{site.url}/a") == f"Page: <{site.url}/c>\n\nArrived"
    assert tools.asked == [("webfetch", f"{site.url}/{name}") for name in "abc"]

    site.requests.clear()
    tools.denied.add(f"{site.url}/b")
    assert (
        tools.error("webfetch", url=f"{site.url}/a") == f"Permission denied: webfetch {site.url}/b"
    )
    assert site.requests == ["/a"]


def test_the_time_that_a_person_takes_to_answer_does_not_count(make_tools, site):
    async def slowly(asked):
        await asyncio.sleep(2.1)
        return True

    tools = make_tools()
    tools.permits = slowly
    assert tools.text("webfetch", url=serve(site, "text/plain", "Here"), timeout=2) == "Here"


def test_redirects_are_limited_and_stay_on_the_web(tools, site, tmp_path):
    site.pages |= {"/loop": redirect("/loop"), "/file": redirect(f"file://localhost{tmp_path}")}
    assert "limit of 10 times" in tools.error("webfetch", url=f"{site.url}/loop")
    assert "must begin with http" in tools.error("webfetch", url=f"{site.url}/file")


def test_the_address_rule_sees_what_a_redirect_resolves_to(tools, site, monkeypatch):
    def refuse_localhost(host, resolved=()):  # Stands in for the rule, to stay on loopback.
        if host == "localhost" and "127.0.0.1" in resolved:
            raise ToolError("Stopped")

    monkeypatch.setattr(access, "refuse_link_local", refuse_localhost)
    site.pages["/"] = redirect(f"http://localhost:{site.port}/inner")
    assert tools.error("webfetch", url=site.url) == "Stopped"
    assert site.requests == ["/"]
