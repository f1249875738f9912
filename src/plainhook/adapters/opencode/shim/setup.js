// Starts one directory's worker and connects each feature to it.
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import * as catalog from "./catalog.js"
import * as faults from "./faults.js"
import * as hooks from "./hooks.js"
import * as reply from "./reply.js"
import * as sessions from "./sessions.js"
import * as tools from "./tools.js"
import { Worker } from "./worker.js"

// Each has `attach(ctx, worker)`, which may return a function that undoes it.
const FEATURES = [faults, hooks, reply, tools, sessions, catalog]
const LIST_NATIVELY =
  "plainhook's option 'plugins' is for OpenCode V1, and is ignored here: V2 runs them itself " +
  'if you list them under "plugins" in opencode.json.'
const ASK_MS = 30_000

let ownPaths

export function readLaunch() {
  const launch = JSON.parse(readFileSync(new URL("./launch.json", import.meta.url), "utf8"))
  return launch.python ? launch : { ...launch, ...(ownPaths ??= askForPaths()) }
}

/** A project's committed copy holds no path of one machine. */
function askForPaths() {
  // Windows looks in the current directory before PATH, and that must not be the project.
  const how = { cwd: homedir(), stdio: "pipe", timeout: ASK_MS, windowsHide: true }
  try {
    return JSON.parse(execFileSync("plainhook", ["opencode-paths"], how))
  } catch {
    // The worker then fails to start, and tells the user that `plainhook` cannot be run.
    return { python: "plainhook", log: join(homedir(), ".local/state/plainhook/opencode.log") }
  }
}

/** The features in `first` attach before the others. */
export async function setup(ctx, first = []) {
  if (!ctx.tool) return // OpenCode V1 calls this too, with a context that can do nothing.
  const { options } = ctx
  const worker = new Worker(readLaunch(), { directory: ctx.location.directory, options })
  await worker.ready().catch(() => {}) // Already reported. OpenCode would hide a throw.
  if (options?.plugins?.length) worker.fault(LIST_NATIVELY)
  const cleanups = []
  for (const feature of [...first, ...FEATURES]) {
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
