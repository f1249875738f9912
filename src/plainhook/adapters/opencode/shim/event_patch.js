// Sends an OpenCode event to Python and applies what changed. diff.py describes the changes.
import { randomUUID } from "node:crypto"

/** Encodes one event for the pipe. Pictures stay here, and stand-ins travel in their place. */
export class EventEncoder {
  #pictures = new Map()

  constructor() {
    const pictures = this.#pictures
    /** For `JSON.stringify`. */
    this.replacer = function (key, value) {
      if (key === "error" && this.error instanceof Error) {
        return { ...value, message: this.error.message } // An Error's message is not enumerable.
      }
      if (!isPicture(this, key)) return value
      const standIn = `held:${randomUUID()}`
      pictures.set(standIn, this[key])
      return standIn
    }
  }

  /** The worker's answer, with the pictures back in place of their stand-ins. */
  decode(value) {
    if (!this.#pictures.size || !value) return value
    if (typeof value !== "object") return this.#pictures.get(value) ?? value
    for (const key of Object.keys(value)) value[key] = this.decode(value[key])
    return value
  }
}

/** Changes OpenCode's own objects in place, since it ignores new ones. */
export function applyChanges(event, changes) {
  for (const change of changes) {
    const { path, value } = change
    let owner = event
    for (let step = 0; step < path.length - 1; step++) owner = owner[path[step]]
    const key = path.at(-1)
    if ("at" in change) owner[key].splice(change.at, change.remove, ...value)
    else if ("value" in change) owner[key] = value
    else delete owner[key]
  }
}

function isPicture(owner, key) {
  if (key === "media") return owner.type === "media"
  if (key === "uri") return owner.type === "file" && String(owner.uri).startsWith("data:")
  return key === "content" && owner.type === "file" && owner.encoding === "base64"
}
