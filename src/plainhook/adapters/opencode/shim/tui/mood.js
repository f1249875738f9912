// Which frame of a sprite is due, from what the project's sessions and the user are doing.

export class Mood {
  #busy = new Set()
  /** The permission requests and questions that wait for the user, by id. */
  #waiting = new Map()
  #reaction
  #pose
  #step = 0
  #activeAt = Date.now()

  /** `kind` is busy, done, error, stopped, permission, question or answered. */
  observe({ kind, sessionID, id }) {
    this.wake()
    if (kind === "busy") this.#busy.add(sessionID)
    else if (kind === "answered") this.#waiting.delete(id)
    else if (id) this.#waiting.set(id, { kind, sessionID })
    else {
      this.#busy.delete(sessionID)
      for (const [key, each] of this.#waiting) {
        if (each.sessionID === sessionID) this.#waiting.delete(key)
      }
    }
  }

  /** Play a pose once, if the sprite has it. */
  react(pose) {
    this.wake()
    this.#reaction = pose
    this.#pose = undefined
  }

  wake() {
    this.#activeAt = Date.now()
  }

  get waiting() {
    return this.#waiting.size > 0
  }

  next({ poses, sleepMs }) {
    const played = this.#pose === this.#reaction && this.#step >= poses[this.#pose]?.length
    if (played || !Object.hasOwn(poses, this.#reaction)) this.#reaction = undefined
    const resting = Date.now() - this.#activeAt >= sleepMs ? "sleep" : "idle"
    const [request] = this.#waiting.values()
    const pose = request?.kind ?? this.#reaction ?? (this.#busy.size ? "busy" : resting)
    if (pose !== this.#pose) [this.#pose, this.#step] = [pose, 0]
    const frames = poses[pose] ?? poses.idle
    return frames[this.#step++ % frames.length]
  }
}
