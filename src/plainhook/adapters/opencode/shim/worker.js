// Keeps one directory's Python worker running, and reports when it is not.
import { EventEmitter } from "node:events"
import * as fs from "node:fs"
import { dirname } from "node:path"
import { Child, Died } from "./child.js"

const START_MS = 30_000
const RESTART_PAUSE_MS = 5_000
const MAX_LOG_BYTES = 1024 * 1024
const MAX_WARNINGS = 5

/** Emits `hello` after each start, and `tell` with `{text, warning}` for the user. */
export class Worker extends EventEmitter {
  /** The worker's latest answer to `start`. */
  hello = {}
  /** What the worker may call, by name. Features add to it. */
  methods = { tell: (notice) => void this.#tell(notice) }
  /** What plugins have told the user, until it has been shown. Some comes before any session. */
  notices = []
  /** The latest of the plugins' warnings, until they have been shown. */
  warnings = []
  /** What is wrong, in words for the user. */
  faults = new Set()
  #launch
  #params
  #child
  #started
  #notBefore = 0
  #startFault

  constructor(launch, params) {
    super()
    this.#launch = launch
    this.#params = { ...params, config: launch.config }
  }

  /** The running process, started or restarted if need be. */
  ready() {
    const gone = !this.#child || this.#child.death
    if (gone && Date.now() >= this.#notBefore) this.#started = this.#start()
    return this.#started
  }

  /** For calls that are safe to repeat: if the worker dies, a new one is asked once more. */
  async ask(method, params, options = {}) {
    const attempt = async () =>
      (await this.ready()).call(method, params, { timeout: this.hello.timeout, ...options })
    try {
      return await attempt()
    } catch (error) {
      if (!(error instanceof Died)) throw error
      this.log("ERROR", `the worker is restarted because ${error.message}`)
      return await attempt()
    }
  }

  /** For calls that run once and may take long. The worker must answer pings meanwhile. */
  async run(method, params, options) {
    const child = await this.ready()
    const { timeout = START_MS } = this.hello
    const ping = () => child.call("ping", {}, { timeout }).catch(() => {})
    const pinging = setInterval(ping, timeout / 3)
    try {
      return await child.call(method, params, options)
    } finally {
      clearInterval(pinging)
    }
  }

  /** Log a fault and have the user told. */
  fault(text) {
    this.log("ERROR", text)
    if (this.faults.has(text)) return
    this.faults.add(text)
    this.emit("tell", { text, warning: true })
  }

  log(level, text) {
    const line = `${new Date().toLocaleString("sv")} ${level} ${text}\n` // Swedish dates are ISO.
    try {
      this.#withLog((log) => fs.writeSync(log, line))
    } catch {} // The log is unwritable or its disk is full.
  }

  async close() {
    this.#notBefore = Infinity
    await this.#child?.close()
  }

  #tell(notice) {
    if (notice.warning) this.warnings = [...this.warnings, notice.text].slice(-MAX_WARNINGS)
    else this.notices.push(notice.text)
    this.emit("tell", notice)
  }

  async #start() {
    try {
      const serve = (method, params) => this.methods[method](params)
      const child = this.#withLog((log) => new Child(this.#launch.python, log, serve))
      this.#child = child
      this.hello = await child.call("start", this.#params, { timeout: START_MS })
      this.faults.delete(this.#startFault)
      for (const text of this.hello.faults) this.faults.add(text)
      this.emit("hello")
      return child
    } catch (error) {
      this.#notBefore = Math.max(this.#notBefore, Date.now() + RESTART_PAUSE_MS)
      await this.#child?.close()
      this.#startFault = `plainhook is off: its worker did not start, as ${error.message}`
      this.fault(this.#startFault)
      throw new Error(this.#startFault)
    }
  }

  #withLog(use) {
    const path = this.#launch.log
    let log
    try {
      fs.mkdirSync(dirname(path), { recursive: true })
      const size = fs.statSync(path, { throwIfNoEntry: false })?.size
      if (size > MAX_LOG_BYTES) fs.renameSync(path, `${path}.old`)
      log = fs.openSync(path, "a", 0o600)
    } catch {
      return use("ignore") // Rewriting goes on without a log; `plainhook doctor` reports it.
    }
    try {
      return use(log)
    } finally {
      fs.closeSync(log)
    }
  }
}
