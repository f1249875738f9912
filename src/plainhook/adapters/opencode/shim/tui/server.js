// The server's end of the terminal UI: passes its questions to the worker, and sends it toasts.
import { EventEmitter } from "node:events"
import { PROTOCOL } from "./protocol.js"

const SEEN_MS = 5_000
const MISPLACED =
  "plainhook ignores options in tui.json and cli.json. Set them in its config.toml or in " +
  "opencode.json."
// So that `/plainhook` can say why there is no worker to describe it.
const WHILE_OFF = { views: [{ name: "plainhook", title: "Status of plainhook", aliases: [] }] }

/** The terminal UIs that have this directory open. Emits `attached` for each that is ready. */
export class Terminals extends EventEmitter {
  #worker
  #events
  #present = false
  #unseen = new Map()
  #nextId = 1

  constructor(worker) {
    super()
    this.#worker = worker
  }

  async listen(ctx) {
    const { events } = await ctx.rpc.register(PROTOCOL, {
      describe: async () => ({
        ...(await this.#ask("terminal.describe", {}).catch(() => WHILE_OFF)),
        notifications: this.#worker.hello.notifications ?? {},
        directory: ctx.location.directory,
      }),
      show: (input) =>
        this.#ask("terminal.show", input).catch((error) => ({ text: error.message, failed: true })),
      attached: async ({ hasOptions }) => {
        if (hasOptions) this.#worker.methods.tell({ text: MISPLACED, warning: true })
        this.#present = true
        this.emit("attached")
        return {}
      },
      seen: async ({ id }) => {
        this.#present = true
        this.#unseen.get(id)?.(true)
        return {}
      },
    })
    this.#events = events
    // A terminal outlasts both a worker and a reload of this plugin.
    const changed = () => void this.#send("changed", {})
    this.#worker.on("hello", changed)
    changed()
  }

  /** Whether a terminal has shown it. One that was closed or killed says no goodbye. */
  async toast(text, warning) {
    if (!this.#present) return false
    const id = this.#nextId++
    let timer
    const seen = await new Promise((resolve) => {
      timer = setTimeout(resolve, SEEN_MS, false)
      this.#unseen.set(id, resolve)
      this.#send("toast", { id, text, warning })
    })
    clearTimeout(timer)
    this.#unseen.delete(id)
    this.#present = seen
    return seen
  }

  async #ask(method, params) {
    await this.#worker.ready()
    const { hooks, faults } = this.#worker.hello
    if (!hooks) throw new Error(faults.join("\n"))
    return this.#worker.run(method, params).catch((error) => {
      throw new Error(`plainhook's worker failed: ${error.message}. Run \`plainhook doctor\`.`)
    })
  }

  async #send(event, data) {
    try {
      await this.#events.emit(event, data)
    } catch (error) {
      this.#worker.log("WARNING", `the terminal UI missed "${event}": ${error?.message}`)
    }
  }
}
