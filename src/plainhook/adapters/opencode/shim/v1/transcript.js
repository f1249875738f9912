// V1's history as V2's messages, and back. V1 keeps a call and its result in one part.
import { contentInV1, contentInV2 } from "./results.js"

const INTERRUPTED = "[Tool execution was interrupted]"
const CLEARED = "[Old tool result content cleared]"

export class Transcript {
  #history
  #calls

  /** `history` is V1's `[{info, parts}]`, which is left as it is. */
  constructor(history, calls) {
    this.#history = history.filter(isSent)
    this.#calls = calls
  }

  inV2() {
    return this.#history.flatMap(({ info, parts }) => {
      const content = parts.filter(isShown).map((part) => this.#partInV2(part))
      const results = parts.filter(({ type }) => type === "tool").map((part) => this.#result(part))
      const answers = results.map((result) => ({ role: "tool", content: [result] }))
      return [{ id: info.id, role: info.role, content }, ...answers]
    })
  }

  inV1(messages) {
    const stored = new Map(this.#history.map((message) => [message.info.id, message]))
    const { sessionID } = this.#history[0].info
    return messages.flatMap((message, at) => {
      if (message.role === "tool") return []
      // V1 has no system messages among the others.
      const role = message.role === "assistant" ? "assistant" : "user"
      const added = { info: { id: `msg_added${at}`, sessionID, role, time: {} }, parts: [] }
      const { info, parts } = stored.get(message.id) ?? added
      const given = message.content
      const content = typeof given === "string" ? [{ type: "text", text: given }] : given
      const resultOf = (id) => findResult(messages, at, id)
      const fresh = content.flatMap((part) => this.#partInV1(part, parts, resultOf))
      // Parts that V2 does not show, such as the marks between steps, keep their places.
      const kept = parts.flatMap((part) => {
        if (!isShown(part)) return [part]
        const same = (next) => next.type === part.type && next.type !== "tool"
        return fresh.splice(0, 1).map((next) => (same(next) ? { ...part, ...next } : next))
      })
      return [{ info, parts: [...kept, ...fresh] }]
    })
  }

  #partInV2(part) {
    const { type, metadata } = part
    if (type === "file") {
      return { type: "media", mediaType: part.mime, media: part.url, filename: part.filename }
    }
    if (type !== "tool") return { type, text: part.text, providerMetadata: metadata }
    const { name, input } = this.#calls.inV2(part.tool, structuredClone(part.state.input))
    const providerExecuted = Boolean(metadata?.providerExecuted)
    return { type: "tool-call", id: part.callID, name, input, providerExecuted }
  }

  #result({ tool, callID, state, metadata }) {
    const { name } = this.#calls.inV2(tool, state.input)
    const providerExecuted = Boolean(metadata?.providerExecuted)
    return { type: "tool-result", id: callID, name, result: outcome(state), providerExecuted }
  }

  #partInV1(part, stored, resultOf) {
    const { type, text, providerMetadata: metadata } = part
    if (type === "text" || type === "reasoning") return [{ type, text, metadata }]
    if (type === "media") {
      return [{ type: "file", mime: part.mediaType, url: part.media, filename: part.filename }]
    }
    if (type !== "tool-call") return []
    const call = stored.find(({ callID }) => callID === part.id)
    const blank = { type: "tool", tool: part.name, callID: part.id }
    const state = { status: "pending", time: {}, ...call?.state }
    state.input = call ? this.#calls.inV2(call.tool, state.input).args(part.input) : part.input
    const result = resultOf(part.id)
    if (result && JSON.stringify(result) !== JSON.stringify(outcome(state))) {
      Object.assign(state, stateOf(result), { metadata: {}, time: {} })
    }
    return [{ ...(call ?? blank), state }]
  }
}

/** V1 leaves a failed step out of its requests, unless the user cut it short. */
const isSent = ({ info }) => !info.error || info.error.name === "MessageAbortedError"

function isShown({ type, ignored, mime }) {
  if (type === "file") return mime !== "text/plain" && mime !== "application/x-directory"
  return type === "tool" || type === "reasoning" || (type === "text" && !ignored)
}

function outcome({ status, output, attachments, error = INTERRUPTED, time }) {
  if (status !== "completed") {
    const value = { error: { type: "tool.execution", message: error }, content: [] }
    return { type: "error", value }
  }
  if (time?.compacted) return { type: "text", value: CLEARED }
  if (attachments?.length) return { type: "content", value: contentInV2(output, attachments) }
  return { type: "text", value: output }
}

function stateOf({ type, value }) {
  const plain = typeof value === "string" ? value : JSON.stringify(value)
  if (type === "error") return { status: "error", error: value?.error?.message ?? plain }
  return { status: "completed", ...contentInV1(type === "content" ? value : plain) }
}

/** The first result after the message at `from`: some providers use an id again. */
function findResult(messages, from, id) {
  for (let at = from; at < messages.length; at++) {
    const { content } = messages[at]
    const found = content.find?.((part) => part.type === "tool-result" && part.id === id)
    if (found) return found.result
  }
}
