"""OpenCode's hooks, from the shim under Node to the worker and back."""

import tempfile
from pathlib import Path

from harness import Figure

from support.shim import run_shim

# A step is a request with two new messages, and the hooks round one read. OpenCode builds its
# messages anew for each request, so they are parsed afresh, off the clock.
SCRIPT = r"""
const fs = await import("node:fs")
const worker = fs.readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim()
const status = () => fs.readFileSync(`/proc/${worker}/status`, "utf8")
const megabytes = () => status().match(/RSS:\s*(\d+)/)[1] / 1024
const prose = (at) => `Step ${at} \u2014 ` + "some ordinary words, and then some more. ".repeat(24)
const exchange = (at) => {
  const call = { id: `call_${at}`, name: "read" }
  const result = { type: "text", value: prose(`of ${at}`) }
  const said = [{ type: "text", text: prose(at) }, { type: "tool-call", ...call, input: {} }]
  return [
    { id: `msg_${at}`, role: "assistant", content: said },
    { role: "tool", content: [{ type: "tool-result", ...call, result }] },
  ]
}
const step = async (length, round) => {
  const earlier = Array.from({ length: length / 2 - 1 }, (_, at) => exchange(at)).flat()
  const messages = JSON.parse(JSON.stringify([...earlier, ...exchange(`${length}.${round}`)]))
  const call = { sessionID: `ses_${length}`, tool: "read", id: `${round}`, input: { path: "a" } }
  const result = { content: [{ type: "text", text: prose(`in ${length}.${round}`) }] }
  const started = performance.now()
  await fire("context", { sessionID: call.sessionID, system: [], messages })
  await fire("execute.before", call)
  await fire("execute.after", { ...call, status: "completed", result })
  const took = performance.now() - started
  if (messages[0].content[0].text.includes("\u2014")) throw new Error("not rewritten")
  return took
}
const atRest = megabytes(), times = []
for (let at = 0; at < 200; at++) times.push([await step(50, at), await step(500, at)])
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]
return [atRest, median(times.map(([short, long]) => long / short))]
"""
DEFAULTS = {"readable": True, "results": {"scope": "reports"}, "recommended": True}


def measure():
    with tempfile.TemporaryDirectory() as name:
        at_rest, ratio = run_shim(Path(name), SCRIPT, DEFAULTS)
    yield Figure("memory at rest", at_rest, "<", 40, " MB")
    yield Figure("a step at 500 messages, beside 50", ratio, "<=", 1.5)
