// OpenCode starts all the calls of a message at once, so a later edit could overtake one that it
// builds on. A session's calls that write one file therefore take turns.
import { resolve } from "node:path"

const MAX_WAIT_MS = 10_000 // The call ahead may be waiting for the user.

export class Queue {
  #directory
  /** In order of arrival. Each has a promise that is `left` when those behind it may `go`. */
  #places = new Set()

  constructor(directory) {
    this.#directory = directory
  }

  /** Resolves when the calls ahead for this file have left, or have been given up on. */
  async join({ sessionID, id, tool, input }) {
    const named = ["edit", "write"].includes(tool) && typeof input?.path === "string"
    if (!named && tool !== "patch") return
    const file = named ? resolve(this.#directory, input.path) : "" // Patches share one line.
    const ahead = [...this.#places].filter((at) => at.sessionID === sessionID && at.file === file)
    const place = { sessionID, id, file }
    place.left = new Promise((resolve) => (place.go = resolve))
    this.#places.add(place)
    const timer = setTimeout(() => ahead.forEach((other) => this.leave(other)), MAX_WAIT_MS)
    await Promise.all(ahead.map(({ left }) => left))
    clearTimeout(timer)
  }

  /** One call is over, or with no `id`, all of the session's. */
  leave({ sessionID, id }) {
    for (const place of this.#places) {
      if (place.sessionID !== sessionID || (id && place.id !== id)) continue
      place.go()
      this.#places.delete(place)
    }
  }
}
