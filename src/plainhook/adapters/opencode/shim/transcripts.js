// Keeps a long transcript off the pipe. Each request repeats the messages of the one before, so if
// the plugins are `incremental` only the new ones are sent, and the rest get their earlier changes.

const MAX_SESSIONS = 16

export class Transcripts {
  /** By session, least recently used first: its last request's messages, and their changes. */
  #earlier = new Map()

  /**
   * The changes to a request. `ask(event)` gives the worker's changes to a shorter one.
   * Besides a message, its changes may depend on the model, the agent and `continued`.
   */
  async changesTo(event, continued, ask) {
    const { sessionID, messages } = event
    const setting = JSON.stringify([event.model, event.agent, continued])
    const sessions = this.#earlier // If the worker restarts meanwhile, nothing of this is kept.
    const found = sessions.get(sessionID)
    const earlier = found?.setting === setting ? found : { messages: [], changes: [] }
    const limit = Math.min(messages.length, earlier.messages.length)
    let known = 0
    while (known < limit && isSame(earlier.messages[known], messages[known])) known++

    const added = messages.slice(known)
    const copies = [...earlier.messages.slice(0, known), ...added.map(copy)]
    const answer = await ask({ ...event, messages: added })
    const isInMessage = ({ path }) => path[0] === "messages" && path.length > 2
    const changes = earlier.changes.filter(({ path }) => path[1] < known)
    for (const change of answer.filter(isInMessage)) {
      change.path[1] += known
      changes.push(change)
    }

    sessions.delete(sessionID)
    sessions.set(sessionID, { setting, messages: copies, changes })
    if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value)
    const elsewhere = answer.filter(({ path }) => path[0] !== "messages")
    // An object that goes into a request may be changed there by another plugin.
    return [...changes.map((each) => (isContainer(each.value) ? copy(each) : each)), ...elsewhere]
  }

  /** For when the worker has restarted, and its plugins have seen nothing yet. */
  forget() {
    this.#earlier = new Map()
  }
}

const isContainer = (value) => typeof value === "object" && value && !ArrayBuffer.isView(value)

/** Copies the containers and shares the strings. */
function copy(value) {
  if (!isContainer(value)) return value
  if (Array.isArray(value)) return value.map(copy)
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copy(inner)]))
}

function isSame(kept, value) {
  if (kept === value) return true
  if (!isContainer(kept) || !isContainer(value)) return false
  if (Array.isArray(kept)) {
    return kept.length === value.length && kept.every((item, at) => isSame(item, value[at]))
  }
  let count = 0
  for (const key in kept) {
    if (!isSame(kept[key], value[key])) return false
    count++
  }
  return count === Object.keys(value).length
}
