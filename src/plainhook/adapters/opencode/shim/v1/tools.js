// Plugins' own tools, and the questions that they put to V1's permission rules.
import { relative, resolve } from "node:path"
import { contentInV1, text } from "./results.js"
import { nameInV1, nameInV2, rulesInV2 } from "./vocabulary.js"

const ANY_OBJECT = { type: "object", properties: {} }

export class Tools {
  #host
  #own = new Map()
  /** V1's contexts of the calls that are running. */
  #running = new Map()
  #whole = new Map()
  #removed = new Set()
  /** Every tool that V1 has described, by V2's names. */
  described = {}

  constructor(host) {
    this.#host = host
  }

  hooks = {
    tool: {},
    // Declared as `args`, every property would be required.
    "tool.definition": ({ toolID }, definition) => {
      if (this.has(toolID)) definition.jsonSchema = this.#own.get(toolID).schema
      const { description, jsonSchema: input = ANY_OBJECT } = definition
      const name = this.has(toolID) ? toolID : nameInV2(toolID)
      if (toolID !== "invalid") this.described[name] = { description, input }
    },
  }

  has(name) {
    return this.#own.has(name)
  }

  /** The tools for a request. As on V2, one is hidden if its permission is denied outright. */
  async offered(sessionID, agent) {
    const actionOf = (name) => this.#own.get(name)?.options?.permission
    const rules = [...this.#own.keys()].some(actionOf) ? await this.#rules(sessionID, agent) : []
    const hidden = (name) => {
      const last = rules.findLast(({ action }) => action === "*" || action === actionOf(name))
      const denied = actionOf(name) && last?.resource === "*" && last.effect === "deny"
      return denied || this.#removed.has(name)
    }
    const shown = Object.entries(this.described).filter(([name]) => !hidden(name))
    return Object.fromEntries(shown.map(([name, tool]) => [name, { ...tool }]))
  }

  async configure() {
    const own = this.#own
    await this.#host.transform("tool", (plugin) => ({
      list: () => [...own.values()],
      get: (id) => own.get(id),
      namespace() {}, // It groups tools in code mode, and here all are offered directly.
      add(tool) {
        const full = [tool.options?.namespace, tool.name].filter(Boolean).join("_")
        const id = full.replace(/[^\w-]/g, "_")
        own.set(id, { ...tool, id, schema: jsonSchema(tool.input) })
      },
      update: (id, change) => {
        if (!own.has(id)) return this.#host.lacks(plugin, `tool.update on OpenCode's own "${id}"`)
        change(own.get(id))
        own.get(id).schema = jsonSchema(own.get(id).input)
      },
      remove: (id) => void (own.delete(id) || this.#removed.add(id)),
    }))
    for (const [id, tool] of own) {
      const execute = (input, context) => this.#execute(tool, input, context)
      this.hooks.tool[id] = { description: tool.description, args: {}, execute }
    }
  }

  /** V2's `permission.assert`. V1 takes a question only from a tool that is running. */
  async assert({ sessionID, action, resources, save = [], source, metadata }) {
    const context = this.#running.get(`${sessionID} ${source?.id}`)
    if (!context) throw new Error("OpenCode V1 takes a permission's question only from a tool")
    const { directory, worktree } = this.#host
    const isPath = action === "read" || action === "edit"
    const spelt = (it) =>
      isPath && it !== "*" ? relative(worktree, resolve(directory, it)) || "." : it
    try {
      await context.ask({
        permission: nameInV1(action),
        patterns: resources.map(spelt),
        always: save.map(spelt),
        metadata: { ...(isPath && { filepath: resources.join(", ") }), ...metadata },
      })
    } catch (cause) {
      const declined = cause?.name === "PermissionRejectedError"
      throw Object.assign(new Error(`Permission denied: ${action}`, { cause }), {
        _tag: declined ? "Permission.DeclinedError" : "Tool.Error",
        error: { feedback: cause?.feedback },
      })
    }
  }

  /** V2's `evaluate` hook, for the only decisions that V1 shows: those that it asks the user. */
  observe({ type, properties: asked }) {
    if (type === "permission.asked") this.#evaluate(asked).catch(() => {}) // The user was quicker.
  }

  /** Undoes V1's cut of a result that says, as V2 lets it, that it is cut already. */
  uncut({ sessionID, callID }, output) {
    output.output = this.#whole.get(`${sessionID} ${callID}`) ?? output.output
    this.#whole.delete(`${sessionID} ${callID}`)
  }

  async #rules(sessionID, agent) {
    const asking = [this.#host.agents(), this.#host.api("get", `/session/${sessionID}`)]
    // If V1 does not say, the tool is offered, and is refused when it asks.
    const [agents = [], session] = await Promise.all(asking).catch(() => [])
    const { permissions = [] } = agents.find(({ id }) => id === agent) ?? {}
    return [...permissions, ...(rulesInV2(session?.permission) ?? [])]
  }

  async #evaluate({ id, sessionID, permission, patterns: resources, metadata, tool }) {
    const { agent } = this.#host.turns.stepOf(sessionID)
    const source = tool && { type: "tool", messageID: tool.messageID, id: tool.callID }
    const check = { sessionID, agent, action: nameInV2(permission), resources, metadata, source }
    const { effect, message } = await this.#host.fire("permission.evaluate", {
      ...check,
      effect: "ask",
    })
    const denial = { reply: "reject", message: message || `Permission denied: ${check.action}` }
    const answer = { allow: { reply: "once" }, deny: denial }[effect]
    if (answer) await this.#host.api("post", `/permission/${id}/reply`, answer)
  }

  /** The after hooks run here, since V1 would skip them on a throw and cut the result first. */
  async #execute(tool, input, context) {
    const { sessionID, agent, messageID, callID: id, abort: signal } = context
    const key = `${sessionID} ${id}`
    const progress = async (metadata) => void context.metadata({ metadata })
    this.#running.set(key, context)
    let outcome
    try {
      const call = { sessionID, agent, messageID, id, signal, progress }
      outcome = { result: normalised(await tool.execute(await checked(tool, input), call)) }
    } catch (error) {
      if (error?._tag === "Permission.DeclinedError") throw error.cause // Only this ends the turn.
      outcome = { error: Object.assign(new Error(error?.message ?? error), { _tag: "Tool.Error" }) }
    } finally {
      this.#running.delete(key)
    }
    signal.throwIfAborted()
    const { result, error } = await this.#host.calls.finish(context, outcome)
    if (error) throw error
    const answer = { ...contentInV1(result.content), metadata: result.metadata }
    if (result.metadata?.truncated !== undefined) this.#whole.set(key, answer.output)
    return answer
  }
}

/** A tool's `input` is JSON Schema, or a Standard Schema such as zod's. */
function jsonSchema(input = ANY_OBJECT) {
  const standard = input["~standard"]
  if (standard?.jsonSchema) return standard.jsonSchema.input({ target: "draft-2020-12" })
  if (standard || input.ast) throw new Error("on V1 a tool's input must convert to JSON Schema")
  return input
}

async function checked(tool, input) {
  const { value = input, issues } = (await tool.input?.["~standard"]?.validate(input)) ?? {}
  if (!issues) return value
  const reasons = issues.map(({ path = [], message }) => [...path, message].join(": "))
  throw new Error(`Invalid arguments for tool "${tool.id}": ${reasons.join("; ")}`)
}

function normalised({ content, output, metadata = {} }) {
  content ??= typeof output === "string" ? output : JSON.stringify(output)
  const parts = Array.isArray(content) ? content : [text(content || "(no tool output)")]
  return { content: parts, output, metadata }
}
