// Sends an OpenCode event to Python and applies what changed. diff.py describes the changes.
import { randomUUID } from "node:crypto"

/** An event on its way out. Pictures stay here, and stand-ins travel in their place. */
export class Parcel {
  #event
  #held = new Map()

  constructor(event) {
    this.#event = event
    const held = this.#held
    this.replacer = function (key, value) {
      if (key === "error" && this.error instanceof Error) {
        return { ...value, message: this.error.message } // An Error's message is not enumerable.
      }
      if (!isPicture(this, key)) return value
      const standIn = `held:${randomUUID()}`
      held.set(standIn, this[key])
      return standIn
    }
  }

  apply(changes) {
    for (const change of changes) {
      const key = change.path.at(-1)
      const owner = change.path.slice(0, -1).reduce((object, step) => object[step], this.#event)
      const value = this.#revive(change.value)
      if ("at" in change) owner[key].splice(change.at, change.remove, ...value)
      else if ("value" in change) owner[key] = value
      else delete owner[key]
    }
  }

  #revive(value) {
    if (!this.#held.size || !value) return value
    if (typeof value !== "object") return this.#held.get(value) ?? value
    for (const key of Object.keys(value)) value[key] = this.#revive(value[key])
    return value
  }
}

function isPicture(owner, key) {
  if (key === "media") return owner.type === "media"
  if (key === "uri") return owner.type === "file" && String(owner.uri).startsWith("data:")
  return key === "content" && owner.type === "file" && owner.encoding === "base64"
}
