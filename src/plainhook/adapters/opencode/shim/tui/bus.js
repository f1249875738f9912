// V2's rpc for OpenCode V1, which has none. Both halves publish on V1's event bus, as a terminal
// command that does not exist and so does nothing else.
import { randomUUID } from "node:crypto"

export const CARRIER = "tui.command.execute"
const PREFIX = "plainhook.rpc "
const ANSWER_MS = 45_000

/** One end. `publish(event)` puts an event on the bus, and `observe` must be given the bus's. */
export class Rpc {
  #publish
  #methods = {}
  #listeners = new Map()
  #waiting = new Map()

  constructor(publish) {
    this.#publish = publish
  }

  /** The server's side, as `ctx.rpc.register`. */
  register(_definition, methods) {
    this.#methods = methods
    const emit = (event, data) => this.#send({ event, data })
    return { events: { emit }, dispose: async () => void (this.#methods = {}) }
  }

  on(event, listener) {
    this.#listeners.set(event, listener)
  }

  call(method, input) {
    const id = randomUUID()
    let timer
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, resolve)
      timer = setTimeout(() => reject(new Error("no answer came")), ANSWER_MS).unref()
      this.#send({ id, method, input }).catch(reject)
    }).finally(() => {
      clearTimeout(timer)
      this.#waiting.delete(id)
    })
  }

  observe({ type, properties }) {
    if (type !== CARRIER || !properties.command.startsWith(PREFIX)) return
    this.#receive(properties.command.slice(PREFIX.length)).catch(() => {}) // The caller times out.
  }

  async #receive(text) {
    const { id, method, input, output, event, data } = JSON.parse(text)
    if (event) this.#listeners.get(event)?.(data)
    else if (!method) this.#waiting.get(id)?.(output)
    else if (Object.hasOwn(this.#methods, method)) {
      await this.#send({ id, output: await this.#methods[method](input) })
    }
  }

  async #send(message) {
    const command = PREFIX + JSON.stringify(message)
    await this.#publish({ type: CARRIER, properties: { command } })
  }
}
