// Messages into sessions: V2's `prompt` and `synthetic`, and its hook on the user's prompts.
//
// A message is first stored with no reply, so that a failure shows and the order holds. Sending it
// again under the same ids then wakes the session, and adds nothing.

export class Posts {
  #host
  #admitted = new Set()
  /** By session: the parts of the user's prompt whose hooks are running. */
  #opening = new Map()
  /** By session: what must wait for the end of the turn. */
  #held = new Map()
  /** By session: the latest stored message that no request has carried yet. */
  #unseen = new Map()
  #repeats = new Set()

  constructor(host) {
    this.#host = host
  }

  hooks = { "chat.message": (_, { message, parts }) => this.#prompted(message, parts) }

  async post(message, synthetic) {
    const { id, sessionID, text, description, files = [], delivery, resume = true } = message
    if (this.#admitted.has(id)) return
    const parts = [{ type: "text", text, synthetic }]
    for (const { uri, name, mime = "text/plain" } of files) {
      parts.push({ type: "file", url: uri, filename: name, mime })
    }
    if (description) this.#host.toast(description, true) // V1 does not show synthetic text.
    const running = this.#host.turns.running(sessionID)
    if (synthetic && this.#opening.has(sessionID)) this.#opening.get(sessionID).push(...parts)
    else if (running && (delivery === "queue" || !resume)) {
      // V1 would answer it in this turn.
      this.#held.set(sessionID, [...(this.#held.get(sessionID) ?? []), { parts, resume }])
    } else {
      await this.#store(sessionID, parts, resume)
      if (!this.#host.turns.busy(sessionID)) await this.#wake(sessionID)
    }
    if (id) this.#admitted.add(id)
  }

  seen(sessionID, history) {
    const { messageID } = this.#unseen.get(sessionID) ?? {}
    if (history.some(({ info }) => info.id === messageID)) this.#unseen.delete(sessionID)
  }

  /** At the end of a turn: goes on if anything awaits an answer, and says whether it did. */
  async resume(sessionID) {
    const held = this.#held.get(sessionID) ?? []
    this.#held.delete(sessionID)
    try {
      for (const { parts, resume } of held) await this.#store(sessionID, parts, resume)
      return await this.#wake(sessionID)
    } catch (error) {
      if (error.status === 404) return false // The session has been deleted.
      this.#host.report(`a message could not be posted into a session: ${error.message}`)
      return false
    }
  }

  /** What is left after a turn that was cut short is stored, and wakes nothing. */
  ended(sessionID, outcome) {
    if (outcome !== "succeeded") {
      this.#unseen.delete(sessionID)
      for (const each of this.#held.get(sessionID) ?? []) each.resume = false
    }
    this.resume(sessionID)
  }

  async #store(sessionID, parts, wakes) {
    // Without these V1 would go on as its default agent, which may write.
    const { agent, model } = await this.#host.api("get", `/session/${sessionID}`)
    const settings = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant === "default" ? undefined : model?.variant,
    }
    const body = { ...settings, parts, noReply: true }
    const stored = await this.#host.api("post", `/session/${sessionID}/message`, body)
    const first = stored.parts.filter(({ type }) => type === "text").slice(0, 1)
    const again = first.map(({ id, type, text, synthetic }) => ({ id, type, text, synthetic }))
    if (wakes) this.#unseen.set(sessionID, { ...settings, messageID: stored.info.id, parts: again })
  }

  async #wake(sessionID) {
    const body = this.#unseen.get(sessionID)
    if (!body) return false
    this.#unseen.delete(sessionID)
    this.#repeats.add(body.messageID)
    await this.#host.api("post", `/session/${sessionID}/prompt_async`, body)
    return true
  }

  async #prompted({ id: messageID, sessionID }, parts) {
    const typed = parts.find(({ type, synthetic }) => type === "text" && !synthetic)
    if (this.#repeats.delete(messageID) || !typed) return
    const added = []
    this.#opening.set(sessionID, added)
    const event = { sessionID, messageID, prompt: { text: typed.text }, delivery: "steer" }
    await this.#host.fire("session.prompt", event)
    this.#opening.delete(sessionID)
    typed.text = event.prompt.text
    // V1 orders parts by id.
    for (const part of added)
      parts.push({ ...part, id: `${parts.at(-1).id}0`, messageID, sessionID })
  }
}
