// V2's `execute.before` and `execute.after`, around every tool call of V1's.
import { resolve } from "node:path"
import { refuseGuess } from "./edits.js"
import { isText, openResult } from "./results.js"
import { callInV2 } from "./vocabulary.js"

export class Calls {
  #host
  /** The events of the calls that have passed the before hooks and not yet ended. */
  #running = new Map()
  /** Failed calls whose error is being rewritten, by the id of their part. */
  #failing = new Map()

  constructor(host) {
    this.#host = host
  }

  hooks = {
    "tool.execute.before": (call, { args }) => this.#before(call, args),
    "tool.execute.after": (call, output) => this.#after(call, output),
  }

  /** A call in V2's words. Plugins' own tools are in them already. */
  inV2(tool, args) {
    if (!this.#host.tools.has(tool)) return callInV2(tool, args)
    return { name: tool, input: { ...args }, args: (input) => input }
  }

  /** V1 has no hook after a tool that throws, so the stored error is rewritten instead. */
  observe({ type, properties: { part } }) {
    if (type !== "message.part.updated" || part.state?.status !== "error") return
    const event = this.#take(part)
    if (!event || part.state.metadata?.interrupted) return
    const rewriting = this.#rewriteError(event, part).catch(() => part.state.error)
    this.#failing.set(part.id, rewriting)
  }

  /** The error of a part that V1 may have read before the after hooks were done with it. */
  async errorOf(part) {
    const rewriting = this.#failing.get(part.id)
    this.#failing.delete(part.id)
    return (await rewriting) ?? part.state.error
  }

  /** Runs the after hooks for a plugin's tool, given `{result}` or `{error}`, and returns that. */
  async finish(call, outcome) {
    const event = this.#take(call)
    if (!event) return outcome
    const status = outcome.error ? "error" : "completed"
    return this.#afterHooks({ ...event, status, ...outcome })
  }

  async #before({ tool, sessionID, callID }, args) {
    if (tool === "invalid") return // V1's way to answer a call of a tool that does not exist.
    const call = this.inV2(tool, args)
    const { agent, messageID } = this.#host.turns.stepOf(sessionID)
    const input = structuredClone(call.input)
    const event = { tool: call.name, sessionID, agent, messageID, id: callID, input }
    for (const { plugin, callback } of this.#host.registered("tool.execute.before")) {
      await callback(event)
      if (event.tool === call.name) continue
      this.#host.lacks(plugin, "a change of the tool that a call runs")
      throw new Error(`This call was not run: a plugin wants ${event.tool} in place of ${tool}.`)
    }
    // V1 ignores a new object.
    const final = call.args(event.input)
    for (const key of Object.keys(args)) if (!(key in final)) delete args[key]
    Object.assign(args, final)
    this.#running.set(`${sessionID} ${callID}`, event)
    const { path, oldString } = event.input
    if (event.tool === "edit" && typeof path === "string" && typeof oldString === "string") {
      await refuseGuess(resolve(this.#host.directory, path), oldString)
    }
  }

  async #after(call, output) {
    if (this.#host.tools.has(call.tool)) return this.#host.tools.uncut(call, output)
    const event = this.#take(call)
    if (!event || !output) return
    if (call.tool === "task" && !output.metadata?.background) await this.#awaitSubagent(output)
    const { result, save } = await openResult(call.tool, output, this.#host.directory)
    const before = JSON.stringify(result.content)
    const after = await this.#afterHooks({ ...event, status: "completed", result })
    if (JSON.stringify(after.result.content) !== before) save(after.result)
  }

  /** As on V2, a subagent is not done until its idle hooks have nothing more for it. */
  async #awaitSubagent(output) {
    const sessionID = output.metadata?.sessionId
    const { messageID } = this.#host.turns.stepOf(sessionID)
    await this.#host.turns.wait(sessionID)
    if (this.#host.turns.stepOf(sessionID).messageID === messageID) return
    const [last] = await this.#host.api("get", `/session/${sessionID}/message?limit=1`)
    const said = last.parts.findLast(isText)?.text
    if (last.info.role !== "assistant" || !said) return
    output.output += `\n\nThe subagent was sent back to its work, and then said:\n${said}`
  }

  async #rewriteError(event, part) {
    const error = Object.assign(new Error(part.state.error), { _tag: "Tool.Error" })
    const message = await this.#afterHooks({ ...event, status: "error", error }).then(
      (after) => after.error.message,
      (thrown) => thrown.message,
    )
    if (message !== part.state.error) {
      const url = `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`
      const stored = { ...part, state: { ...part.state, error: message } }
      await this.#host.api("patch", url, stored).catch(() => {}) // The next request still has it.
    }
    return message
  }

  /** Unlike other hooks, one that throws fails the call. */
  async #afterHooks(event) {
    for (const { callback } of this.#host.registered("tool.execute.after")) await callback(event)
    return event
  }

  #take({ sessionID, callID }) {
    const event = this.#running.get(`${sessionID} ${callID}`)
    this.#running.delete(`${sessionID} ${callID}`)
    return event
  }
}
