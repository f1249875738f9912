// OpenCode V1's entry: builds a V2 plugin context on V1's hooks, and runs the shim in it.
import { dirname } from "node:path"
import { readLaunch, setup } from "../setup.js"
import * as v2Plugins from "./v2_plugins.js"
import { Host } from "./host.js"

/** The options of each open directory. V1 calls every install, as often as it finds it. */
const open = (globalThis[Symbol.for("plainhook.open")] ??= new Map())

export async function server(input, options) {
  const again = open.has(input.directory)
  open.set(input.directory, options ?? open.get(input.directory))
  if (again) return {}

  const host = new Host(input, dirname(readLaunch().log))
  let cleanup
  return {
    ...host.hooks,
    // V1 awaits this before it reads anything else of ours, and by now it has made every call.
    async config(config) {
      const given = open.get(input.directory)
      const { plugins, ...own } = given ?? {}
      const first = {
        attach(_, worker) {
          host.report = (text) => worker.fault(text)
          worker.on("tell", ({ text, warning }) => host.toast(text, warning))
          return v2Plugins.start(host, plugins, v2Plugins.baseOf(config, given) ?? input.directory)
        },
      }
      // The others' hooks come first, so that ours judge a call as it will finally run.
      cleanup = await setup(host.context({ id: "plainhook", ours: true }, own), [first])
      await host.configure(config)
    },
    async dispose() {
      open.delete(input.directory)
      host.close()
      await cleanup?.()
    },
  }
}
