// The terminal UI in OpenCode V1's words.
import { App } from "./app.js"
import { CARRIER, Rpc } from "./bus.js"

const REQUESTS = {
  "permission.asked": "permission",
  "permission.replied": "answered",
  "question.asked": "question",
  "question.replied": "answered",
  "question.rejected": "answered",
}

export async function setup(api, options) {
  const rpc = new Rpc((body) => api.client.tui.publish({ body }))
  let withdraw
  const ui = {
    offer(views) {
      withdraw?.()
      withdraw = api.keymap.registerLayer({ commands: views.map(command) })
    },
    call: (method, input) => rpc.call(method, input),
    toast: (toast) => api.ui.toast(toast),
    choose: (title, options) => choose(api.ui, title, options),
    notify: (request) => api.attention.notify(request),
  }
  const app = new App(ui, options)
  await app.drawWith(api.renderer, (stage) => {
    const onPrompt = () => stage.onPrompt({ right: 0, bottom: 0 })
    const onRequest = () => stage.onRequest({ right: 2, top: 0 })
    const slots = { home_prompt_right: onPrompt, session_prompt_right: onPrompt, app: onRequest }
    api.slots.register({ slots })
  })

  // A terminal hears of every project that its server has open.
  const on = (type, listener) =>
    api.event.on(type, (event, { directory } = {}) => {
      if (!directory || directory === api.state.path.directory) listener(event)
    })
  on(CARRIER, (event) => rpc.observe(event))
  rpc.on("changed", () => app.connect())
  rpc.on("toast", (toast) => app.tell(toast))
  watch(on, (event) => app.observe(event, api.state.session.get(event.sessionID)))
  api.lifecycle.onDispose(() => app.close())
  app.connect()
}

/** V1 repeats both busy and idle, and also reports errors from which it recovers by itself. */
function watch(on, observe) {
  const endings = new Map()
  on("session.status", ({ properties: { sessionID, status } }) => {
    const kind = status.type === "idle" ? endings.get(sessionID) : "busy"
    if (kind === "busy") endings.set(sessionID, "done")
    else endings.delete(sessionID)
    if (kind) observe({ kind, sessionID })
  })
  on("session.error", ({ properties: { sessionID, error } }) => {
    const kind = error?.name === "MessageAbortedError" ? "stopped" : "error"
    if (endings.has(sessionID)) endings.set(sessionID, kind)
  })
  for (const [type, kind] of Object.entries(REQUESTS)) {
    on(type, ({ properties: { sessionID, id, requestID } }) => {
      observe({ kind, sessionID, id: requestID ?? id })
    })
  }
}

function command({ name, title, aliases, run }) {
  const slash = { slashName: name, slashAliases: aliases }
  return { name: `plainhook.${name}`, title, namespace: "palette", ...slash, run }
}

function choose({ dialog, DialogSelect }, title, options) {
  return new Promise((resolve) => {
    const onSelect = ({ value }) => {
      resolve(value)
      dialog.clear()
    }
    dialog.replace(
      () => DialogSelect({ title, options, onSelect }),
      () => resolve(),
    )
  })
}
