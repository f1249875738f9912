// V1 starts all the calls of a message at once, so hooks could let a later edit overtake one
// that it builds on. Calls that write one file therefore take turns.

const LONGEST_WAIT_MS = 10_000 // The call ahead may be waiting for the user.

export class Queue {
  /** By call, in order of arrival: its `file`, and a promise that is `left` when it may `go`. */
  #places = new Map()

  /** Resolves when the calls ahead for this file have left, or have been given up on. */
  async join(file, call) {
    const ahead = [...this.#places].filter(([, place]) => place.file === file)
    const place = { file }
    place.left = new Promise((resolve) => (place.go = resolve))
    this.#places.set(call, place)
    const timer = setTimeout(() => ahead.forEach(([other]) => this.leave(other)), LONGEST_WAIT_MS)
    await Promise.all(ahead.map(([, { left }]) => left))
    clearTimeout(timer)
  }

  leave(call) {
    this.#places.get(call)?.go()
    this.#places.delete(call)
  }
}
