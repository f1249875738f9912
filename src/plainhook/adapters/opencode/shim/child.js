// One Python process and the calls in flight to it. channel.py describes the protocol.
import { spawn } from "node:child_process"

const CLOSING_MS = 10_000

/** The process ended before it answered. */
export class Died extends Error {}

export class Child {
  #process
  #calls = new Map()
  #nextId = 1
  #serve
  #exited
  /** Why the process is gone, once it is. */
  death

  /** `serve(method, params)` answers the worker's own calls. `log` is a file descriptor. */
  constructor(python, log, serve) {
    this.#serve = serve
    // -E and -P keep the user's project off the import path.
    const flags = ["-E", "-P", "-X", "utf8", "-m", "plainhook.adapters.opencode.worker"]
    this.#process = spawn(python, flags, { stdio: ["pipe", "pipe", log], windowsHide: true })
    this.#exited = new Promise((resolve) => {
      this.#process.on("error", (error) => resolve(`${python} cannot be run (${error.code})`))
      this.#process.on("exit", (code, signal) => resolve(`it ended (${signal ?? `exit ${code}`})`))
    }).then((reason) => this.#end(reason))
    this.#process.stdin.on("error", () => {}) // A broken pipe shows as an exit.
    let held = ""
    this.#process.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = chunk.split("\n")
      lines[0] = held + lines[0]
      held = lines.pop()
      for (const line of lines) this.#receive(line)
    })
  }

  /** If `timeout` milliseconds pass with no answer, the process is killed. */
  call(method, params, { timeout, signal, replacer } = {}) {
    return new Promise((resolve, reject) => {
      if (this.death) throw new Died(this.death)
      const id = this.#nextId++
      this.#send({ id, method, params }, replacer)
      const cancel = () => this.#send({ method: "cancel", params: { id } })
      const expire = () => {
        reject(new Error(`it did not answer within ${timeout / 1000} s`))
        this.#end("it hung and was stopped")
      }
      const timer = timeout && setTimeout(expire, timeout)
      if (signal?.aborted) cancel()
      signal?.addEventListener("abort", cancel)
      this.#calls.set(id, (error, result) => {
        clearTimeout(timer)
        signal?.removeEventListener("abort", cancel)
        this.#calls.delete(id)
        error ? reject(error) : resolve(result)
      })
    })
  }

  async close() {
    this.#process.stdin.end()
    const timer = setTimeout(() => this.#end("it would not close"), CLOSING_MS)
    await this.#exited
    clearTimeout(timer)
  }

  #end(reason) {
    this.death ??= reason
    this.#process.kill("SIGKILL")
    for (const settle of this.#calls.values()) settle(new Died(this.death))
  }

  #send(message, replacer) {
    if (!this.death) this.#process.stdin.write(JSON.stringify(message, replacer) + "\n")
  }

  async #receive(line) {
    let id, method, params, result, error
    try {
      ;({ id, method, params, result, error } = JSON.parse(line))
    } catch {
      return // The interpreter's start-up may print before the worker takes over its output.
    }
    if (!method) return this.#calls.get(id)?.(error === undefined ? null : new Error(error), result)
    try {
      result = await this.#serve(method, params)
    } catch (failure) {
      error = failure?.message || failure?._tag || String(failure)
    }
    if (id !== undefined) this.#send({ id, result, error })
  }
}
