// V2's commands. One with `execute` runs when V1 is about to send its template.
import { Drafts, modelName } from "./drafts.js"

const FIELDS = {
  template: "template",
  description: "description",
  agent: "agent",
  subtask: "subtask",
  model: ["model", modelName],
}
// An argument that nobody has. With no placeholder, V1 would append the user's text to the
// template and run any !`command` in it.
const EMPTY_TEMPLATE = "$9999"

export class Commands {
  #host
  #added = new Map()
  /** By session: what the command that is running has prompted. */
  #prompts = new Map()

  constructor(host) {
    this.#host = host
  }

  hooks = { "command.execute.before": (call, { parts }) => this.#execute(call, parts) }

  async configure(config) {
    const table = (config.command ??= {})
    const blank = (name) => ({ name, template: "" })
    const drafts = new Drafts(this.#host, { kind: "command", table, fields: FIELDS, blank })
    await this.#host.transform("command", (plugin) => ({
      add: (command) => void this.#added.set(command.name, command),
      // Early versions of V2 had templates instead.
      list: () => drafts.list(),
      get: (name) => drafts.get(name),
      update: (name, change) => drafts.update(plugin, name, change),
      remove: (name) => {
        if (this.#added.delete(name) || drafts.remove(name)) return
        this.#host.lacks(plugin, `command.remove on "${name}"`)
      },
    }))
    for (const [name, { description }] of this.#added) {
      if (table[name]?.template)
        this.#added.delete(name) // The user's own wins.
      else table[name] = { description, template: EMPTY_TEMPLATE }
    }
    for (const [name, { template }] of Object.entries(table)) if (!template) delete table[name]
  }

  /** Takes a prompt that a running command posts into its own session, if this is one. */
  take({ sessionID, text }) {
    return Boolean(this.#prompts.get(sessionID)?.push(text))
  }

  async #execute({ command, sessionID, arguments: text }, parts) {
    if (!this.#added.has(command)) return
    const prompts = []
    this.#prompts.set(sessionID, prompts)
    try {
      await this.#added.get(command).execute({ sessionID, prompt: { text }, delivery: "steer" })
    } finally {
      this.#prompts.delete(sessionID)
    }
    // Nothing else keeps V1 from calling the model.
    if (!prompts.length) throw new Error(`/${command} has run, and has nothing to ask the model`)
    const files = parts.splice(0).filter(({ type }) => type === "file")
    parts.push({ type: "text", text: prompts.join("\n\n") }, ...files)
  }
}
