"""Run with `pytest`, once the plugin is installed."""

from plainhook import Host

PRICE = "\N{EURO SIGN}5"


def test_a_sign_becomes_a_code():
    assert Host().rewrite(PRICE) == "EUR 5"
    assert Host({"money": {"spaceAfter": False}}).rewrite(PRICE) == "EUR5"


def test_it_can_be_switched_off():
    assert Host({"money": False}).rewrite(PRICE) == PRICE


def test_an_invoice_is_rewritten_before_it_is_saved():
    call = {"tool": "save_invoice", "input": {"body": f"Tea \N{EM DASH} {PRICE}"}}
    assert Host().dispatch("execute.before", call)["input"] == {"body": "Tea - EUR5"}
