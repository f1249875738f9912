from plainhook_ascii.output.instruct import INSTRUCTION

OWN = {"type": "text", "text": "You are a coding agent."}


def system(host, hook, *parts):
    return host.dispatch(hook, {"sessionID": "s", "system": list(parts), "messages": []})["system"]


def test_each_request_of_a_session_ends_its_prompt_with_the_same_ascii_line(make_host):
    host = make_host({"recommended": True})
    expected = [OWN, {"type": "text", "text": INSTRUCTION}]
    for hook in ("context", "compaction", "generate"):
        assert system(host, hook, OWN) == expected
    assert system(host, "context", *expected) == expected
    assert INSTRUCTION.isascii() and "\n" not in INSTRUCTION


def test_the_default_options_add_nothing(make_host):
    assert system(make_host(), "context", OWN) == [OWN]
