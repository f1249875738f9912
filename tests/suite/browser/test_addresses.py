"""The address rules, as pure functions: nothing here is ever connected to."""

import pytest

from plainhook import ToolError
from plainhook_suite.browser.addresses import canonical, refuse_link_local, web_url

REFUSED = """169.254.169.254 169.254.0.1 169.254.169.254. 2852039166 0xa9fea9fe 0251.0376.0251.0376
169.254.43518 fe80::1 FE80::1%eth0 febf::1 ::ffff:169.254.169.254 ::ffff:a9fe:a9fe
64:ff9b::a9fe:a9fe fd00:ec2::254 100.100.100.200"""


@pytest.mark.parametrize("host", REFUSED.split())
def test_a_link_local_address_is_refused_however_it_is_spelt(host):
    with pytest.raises(ToolError, match="link-local"):
        refuse_link_local(host)


def test_a_name_is_refused_only_if_one_of_its_addresses_is():
    ordinary = ["127.0.0.1", "::1", "10.0.0.5", "169.253.255.255", "169.255.0.0", "fec0::1"]
    refuse_link_local("169.254.example", ordinary)
    with pytest.raises(ToolError, match=r"docs\.example is refused"):
        refuse_link_local("docs.example", [*ordinary, "169.254.1.1"])


@pytest.mark.parametrize(
    "url",
    ["file:///a", "ftp://a.example/", "javascript:1", "data:,a", "localhost:3000", "", "http:"],
)
def test_only_http_and_https_are_urls(url):
    with pytest.raises(ToolError, match="must begin with http"):
        web_url(url)


@pytest.mark.parametrize("url", ["http://a.example:x/", "http://a.example:70000", "http://a/\0b"])
def test_a_malformed_url_is_named(url):
    with pytest.raises(ToolError, match="not a valid URL"):
        web_url(url)


@pytest.mark.parametrize(
    "url",
    [
        " HTTP://A.Example:80/secret/a#top\n",
        "http://user:word@a.example./secret/a",
        "http://a.example/open/../%73ecret/./a",
        "http://a.example/open/%2e%2E/secret/a",
    ],
)
def test_permission_is_asked_for_one_spelling(url):
    assert canonical(web_url(url)) == "http://a.example/secret/a"
