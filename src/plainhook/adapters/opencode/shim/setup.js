// Starts one directory's worker and connects each feature to it.
import { readFileSync } from "node:fs"
import * as catalog from "./catalog.js"
import * as faults from "./faults.js"
import * as hooks from "./hooks.js"
import * as reply from "./reply.js"
import * as sessions from "./sessions.js"
import * as tools from "./tools.js"
import { Worker } from "./worker.js"

// Each has `attach(ctx, worker)`, which may return a function that undoes it.
const FEATURES = [faults, hooks, reply, tools, sessions, catalog]

export async function setup(ctx) {
  if (!ctx.tool) return // OpenCode V1 calls this too, with a context that can do nothing.
  const launch = JSON.parse(readFileSync(new URL("./launch.json", import.meta.url), "utf8"))
  const worker = new Worker(launch, { directory: ctx.location.directory, options: ctx.options })
  await worker.ready().catch(() => {}) // Already reported. OpenCode would hide a throw.
  const cleanups = []
  for (const feature of FEATURES) {
    try {
      cleanups.push(await feature.attach(ctx, worker))
    } catch (error) {
      worker.fault(`part of plainhook could not attach to this OpenCode: ${error?.message}`)
    }
  }
  return async () => {
    await Promise.allSettled(cleanups.map(async (cleanup) => cleanup?.()))
    await worker.close()
  }
}
