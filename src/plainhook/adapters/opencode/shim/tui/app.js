// The terminal UI, for either version of OpenCode. `ui` is that version: see v1.js and v2.js.
import { Mood } from "./mood.js"

const RETRY_MS = 2_000
const MAX_TRIES = 30

export class App {
  /** The project's directory, as the server spells it. */
  directory
  #ui
  #mood = new Mood()
  #stage
  #sprite
  #notifications = {}
  #hasOptions
  #retry
  #closed = false

  constructor(ui, options) {
    this.#ui = ui
    this.#hasOptions = Object.keys(options ?? {}).length > 0
  }

  /** `claim(stage)` puts the sprite in this version's slots. If that fails, the rest goes on. */
  async drawWith(renderer, claim) {
    try {
      const stage = new (await import("./sprite.js")).Stage(renderer, this.#mood)
      claim(stage)
      this.#stage = stage
    } catch (error) {
      console.error("plainhook cannot draw its sprite in this OpenCode", error)
    }
  }

  /** Asks the server what to offer, again and again while the server is still starting. */
  connect(tries = MAX_TRIES) {
    clearTimeout(this.#retry)
    if (tries > 1) this.#retry = setTimeout(() => this.connect(tries - 1), RETRY_MS)
    this.#ui
      .call("describe", {})
      .then((description) => this.#attach(description))
      .catch(() => {})
  }

  close() {
    clearTimeout(this.#retry)
    this.#closed = true
    this.#stage?.show()
  }

  /** One of the server's toasts. */
  tell({ id, text, warning }) {
    this.#toast(text, warning ? "warning" : "info")
    this.#ui.call("seen", { id }).catch(() => {})
  }

  /** An event of one of this project's sessions, as `Mood.observe` takes it. */
  observe(event, session) {
    this.#mood.observe(event)
    const { kind, id } = event
    if (session?.parentID && !id) return // A subagent's end is not the end of the user's turn.
    if (kind === "done" || kind === "error") this.#mood.react(kind)
    const message = this.#notifications[kind]
    if (!message) return
    const [notification, sound] = [{ when: "blurred" }, { name: kind, when: "always" }]
    this.#ui.notify({ title: session?.title, message, notification, sound })
  }

  async #attach({ directory, views, sprite, notifications }) {
    if (this.#closed) return
    clearTimeout(this.#retry)
    this.directory = directory
    this.#notifications = notifications
    this.#ui.offer(views.map((view) => ({ ...view, run: () => this.#show([view.name]) })))
    this.#draw(sprite)
    await this.#ui.call("attached", { hasOptions: this.#hasOptions })
  }

  async #show(path) {
    const { title, text, choices, failed, sprite = this.#sprite } = await this.#ui
      .call("show", { path })
      .catch((error) => ({ text: `OpenCode's server failed: ${error?.message}`, failed: true }))
    if (choices) {
      const options = choices.map((choice) => ({ title: choice.title, value: choice.name }))
      const chosen = await this.#ui.choose(title, options)
      return chosen === undefined ? undefined : this.#show([...path, chosen])
    }
    if (text) this.#toast(text, failed ? "error" : "info", title)
    this.#mood.react(path[0])
    this.#draw(sprite)
  }

  #draw(sprite) {
    this.#sprite = sprite
    if (!this.#closed) this.#stage?.show(sprite)
  }

  #toast(message, variant, title = "plainhook") {
    const duration = Math.min(5_000 + 40 * message.length, 20_000) // Long enough to read.
    this.#ui.toast({ title, message, variant, duration })
  }
}
