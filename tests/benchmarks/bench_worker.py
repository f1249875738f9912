"""Hooks from the shim, under Node, to the worker and back."""

import json
import tempfile
from pathlib import Path

from bench_rewrite import fill, word
from harness import Figure, race

from support.shim import run_shim

SCRIPT = """
const fs = await import("node:fs")
const best = async (rounds, prepare, work) => {
  let least = Infinity
  while (rounds--) {
    const input = prepare(), started = performance.now()
    await work(input)
    least = Math.min(least, (performance.now() - started) / 1000)
  }
  return least
}
const worker = fs.readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim()
const status = () => fs.readFileSync(`/proc/${worker}/status`, "utf8")
const megabytes = () => status().match(/RSS:\\s*(\\d+)/)[1] / 1024
const calls = async (count) => {
  while (count--) {
    const input = { path: "a.md", content: `${count} \\u2014` }
    await fire("execute.before", { tool: "write", id: `${count}`, input })
    await result(`${count} \\u2014`, `${count}`)
  }
  return megabytes()
}
const context = (file, rounds) =>
  best(rounds, () => JSON.parse(fs.readFileSync(file, "utf8")), async (event) => {
    await fire("context", event)
    if (/[^\\0-~]/.test(event.messages[0].content[0].text)) throw new Error("not rewritten")
  })
const output = (size) =>
  best(5, () => "some words \\u2014 and more\\n".repeat(size / 24), async (text) => {
    if ((await result(text)).includes("\\u2014")) throw new Error("not rewritten")
  })
return [
  megabytes(), await calls(500), await calls(5000),
  await context("small.json", 20), await context("large.json", 5),
  await output(1e7), await output(1e8),
]
"""


def transcript(size):
    """Steps of 2 KB: something said, a tool call, and its result."""
    text, messages = fill(word, size), []
    for at in range(0, len(text), 2000):
        call = {"type": "tool-call", "id": f"call_{at}", "name": "read", "input": {"path": "a"}}
        value = {"type": "text", "value": text[at + 1000 : at + 2000]}
        result = {"type": "tool-result", "id": f"call_{at}", "name": "read", "result": value}
        said = {"type": "text", "text": text[at : at + 1000]}
        messages += [
            {"id": f"msg_{at}", "role": "assistant", "content": [said, call]},
            {"role": "tool", "content": [result]},
        ]
    return json.dumps({"sessionID": "ses_1", "messages": messages})


def measure():
    small = transcript(1_000_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "small.json").write_text(small)
        (folder / "large.json").write_text(transcript(10_000_000))
        rest, early, late, one, ten, result_10, result_100 = run_shim(folder, SCRIPT)
    (round_trip,) = race(lambda: json.dumps(json.loads(small)), rounds=20)
    yield Figure("memory at rest", rest, "<", 40, " MB")
    yield Figure("memory after 10,000 more hook calls", late / early, "<", 1.05)
    yield Figure("1 MB transcript: time beside `json.loads` and `dumps`", one / round_trip, "<", 8)
    yield Figure("10 MB transcript: time beside 1 MB", ten / one, "<", 15)
    yield Figure("100 MB result: time beside 10 MB", result_100 / result_10, "<", 15)
