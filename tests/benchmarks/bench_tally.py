"""What counting for `/plainhook` adds to a hook, beside a host that does not count."""

from functools import partial

from bench_rewrite import fill, word
from harness import Figure, race

from plainhook import Host
from plainhook.adapters.opencode.stats import CountingHost
from support import EVERY_RESULT


def measure():
    text = [{"type": "text", "text": fill(word, 50_000)}]
    result = {"tool": "webfetch", "input": {}, "status": "completed", "result": {"content": text}}
    said = {"role": "assistant", "content": [{"type": "text", "text": fill(word, 2000)}]}
    request = {"messages": [{**said, "id": f"msg_{number}"} for number in range(200)]}
    for name, hook, event in [
        ("a 50 kB result", "execute.after", result),
        ("a transcript of 200 replies", "context", request),
    ]:
        calls = (partial(kind(EVERY_RESULT).dispatch, hook, event) for kind in (CountingHost, Host))
        counting, plain = race(*calls, rounds=30)
        yield Figure(f"{name}: time beside not counting", counting / plain, "<", 1.5)
