"""Runs the real shim and worker under Node, for faults and loads that OpenCode cannot script."""

import json
import subprocess
import sys

from support import plainhook
from support.rig import require

# So that a changed `result` shows that the worker has answered.
_REWRITING = {"readable": False, "results": {"scope": "all"}}

# The least of OpenCode's context that the shim needs. `fire` calls a hook as OpenCode does.
PRELUDE = """
const hooks = {}, tools = {}, told = [], kept = new Map()
const hook = async (name, callback) => {
  const earlier = hooks[name]
  hooks[name] = async (event) => (await earlier?.(event), callback(event))
}
const transform = async () => {}
const ctx = {
  options: %(options)s,
  location: { directory: process.cwd() },
  session: { hook, synthetic: async ({ text }) => told.push(text) },
  permission: { hook },
  tool: { hook, transform: async (change) => change({ add: (tool) => (tools[tool.name] = tool) }) },
  storage: { get: async (key) => kept.get(key), set: async (key, value) => kept.set(key, value) },
  event: { subscribe: async function* () {} },
  rpc: { register: async () => ({ events: { emit: async () => {} } }) },
  agent: { transform }, skill: { transform }, command: { transform },
}
const fire = async (name, event) => (await hooks[name](event), event)
const result = async (text, id = "1") => {
  const content = [{ type: "text", text }]
  await fire("execute.after", { tool: "shell", id, status: "completed", result: { content } })
  return content[0].text
}
const close = await (await import(%(index)s)).default.setup(ctx)
console.log(JSON.stringify(await (async () => { %(script)s })()))
await close()
"""


def run_shim(folder, script, options=None, python=sys.executable):
    """Install into `folder`, run the body of an async JS function, and return its value."""
    plugin = folder / "plugin"
    done = plainhook("install", "opencode", "--dir", plugin, cwd=folder, python=python)
    assert done.returncode == 0, done.stderr
    index = json.dumps((plugin / "index.js").as_uri())
    source = PRELUDE % {
        "options": json.dumps(_REWRITING | (options or {})),
        "index": index,
        "script": script,
    }
    argv = [require("node"), "--input-type=module"]
    done = subprocess.run(argv, input=source.encode(), cwd=folder, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)
