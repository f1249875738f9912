// V2's event bus and idle hook, from V1's events.
import { randomUUID } from "node:crypto"
import { EventEmitter, on } from "node:events"
import { errorInV2, nameInV2 } from "./vocabulary.js"

const TYPES = [
  ...["started", "succeeded", "failed", "interrupted"].map((end) => `session.execution.${end}`),
  ...["created", "deleted", "step.started", "step.ended"].map((name) => `session.${name}`),
  ...["session.retry.scheduled", "permission.asked", "permission.replied", "form.created"],
]

/** What V2 calls an execution: from a session's waking until nothing more is posted into it. */
class Turn {
  ended = Promise.withResolvers()
  /** Whether the model has yet to give its last word. */
  unfinished = false
  /** Set while the idle hooks run. V1 already takes the session for idle. */
  finishing
  error
}

export class Turns {
  #host
  #bus = new EventEmitter().setMaxListeners(0)
  #turns = new Map()
  /** Each session's latest step. A call that starts just after an abort still needs its agent. */
  #steps = new Map()

  constructor(host) {
    this.#host = host
  }

  busy(sessionID) {
    return this.#turns.has(sessionID)
  }

  /** Whether V1 itself is at work on the session, and would answer a message stored now. */
  running(sessionID) {
    return this.busy(sessionID) && !this.#turns.get(sessionID).finishing
  }

  async wait(sessionID) {
    await this.#turns.get(sessionID)?.ended.promise
  }

  stepOf(sessionID) {
    return this.#steps.get(sessionID) ?? {}
  }

  subscribe(plugin, { signal, types } = {}) {
    for (const type of types ?? []) {
      if (!TYPES.includes(type)) this.#host.lacks(plugin, `the event "${type}"`)
    }
    const events = on(this.#bus, "event", { signal, close: ["close"] })
    return (async function* () {
      try {
        for await (const [event] of events) if (!types || types.includes(event.type)) yield event
      } catch (error) {
        if (!signal?.aborted) throw error
      }
    })()
  }

  /** `opencode run` closes at V1's idle, without waiting for the idle hooks. */
  close() {
    for (const [sessionID, turn] of this.#turns) {
      this.#end(sessionID, turn.finishing ? "succeeded" : "interrupted")
    }
    this.#bus.emit("close")
  }

  requested(sessionID, agent, model) {
    const turn = this.#turns.get(sessionID)
    if (!turn) return
    turn.unfinished = true
    this.#emit("session.step.started", {
      sessionID,
      assistantMessageID: this.stepOf(sessionID).messageID,
      agent,
      model,
    })
  }

  observe({ type, properties }) {
    const { info, part, id, sessionID = info?.sessionID ?? part?.sessionID } = properties
    const turn = this.#turns.get(sessionID)
    if (type === "session.status") this.#status(sessionID, properties.status, turn)
    else if (type === "session.error" && turn) turn.error = properties.error
    else if (type === "message.updated" && turn && info.role === "assistant") {
      if (!info.time.completed)
        this.#steps.set(sessionID, { messageID: info.id, agent: info.agent })
    } else if (type === "message.part.updated" && turn && part.type === "step-finish") {
      const { messageID: assistantMessageID, reason: finish, cost, tokens } = part
      turn.unfinished = finish === "tool-calls"
      this.#emit("session.step.ended", { sessionID, assistantMessageID, finish, cost, tokens })
    } else if (type === "session.created" || type === "session.deleted") {
      if (turn) this.#end(sessionID, "interrupted")
      this.#steps.delete(sessionID)
      this.#emit(type, { sessionID: info.id, parentID: info.parentID, title: info.title })
    } else if (type === "permission.asked") {
      const { permission, patterns: resources, always: save, metadata } = properties
      this.#emit(type, { id, sessionID, action: nameInV2(permission), resources, save, metadata })
    } else if (type === "permission.replied") this.#emit(type, properties)
    else if (type === "question.asked") {
      this.#emit("form.created", { form: { id, sessionID, metadata: { kind: "question" } } })
    }
  }

  #status(sessionID, { type, attempt, next, message }, turn) {
    if (type === "retry") {
      const retry = { sessionID, attempt: attempt + 1, at: next, error: { message } }
      this.#emit("session.retry.scheduled", retry)
    } else if (type === "busy" && !turn) {
      this.#turns.set(sessionID, new Turn())
      this.#emit("session.execution.started", { sessionID })
    } else if (type === "busy") {
      // After a context overflow V1 reports an error, compacts and goes on.
      turn.error = turn.finishing = undefined
    } else if (turn?.error && turn.error.name !== "MessageAbortedError") {
      this.#end(sessionID, "failed", { error: errorInV2(turn.error) })
    } else if (turn?.error || turn?.unfinished || turn?.finishing) {
      // An abort of a session that V1 takes for idle shows only as one more idle status.
      this.#end(sessionID, "interrupted", { reason: "user" })
    } else if (turn) this.#finish(sessionID, turn)
  }

  async #finish(sessionID, turn) {
    const mine = (turn.finishing = {})
    const current = () => turn.finishing === mine && this.#turns.get(sessionID) === turn
    await this.#host.fire("session.experimental.idle", { sessionID, background: [] })
    if (!current() || (await this.#host.posts.resume(sessionID))) return
    if (current()) this.#end(sessionID, "succeeded")
  }

  #end(sessionID, outcome, details) {
    this.#turns.get(sessionID).ended.resolve()
    this.#turns.delete(sessionID)
    this.#host.requests.forget(sessionID)
    this.#emit(`session.execution.${outcome}`, { sessionID, ...details })
    this.#host.posts.ended(sessionID, outcome)
  }

  #emit(type, data) {
    const location = { directory: this.#host.directory }
    const event = { id: `evt_${randomUUID()}`, created: Date.now(), type, location, data }
    this.#bus.emit("event", event)
  }
}
