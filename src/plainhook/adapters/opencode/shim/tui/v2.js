// The terminal UI in OpenCode V2's words.
import { createEffect, createRoot, createSignal } from "solid-js"
import { App } from "./app.js"
import { PROTOCOL } from "./protocol.js"

const EVENTS = {
  "session.execution.started": ({ sessionID }) => ({ kind: "busy", sessionID }),
  "session.execution.succeeded": ({ sessionID }) => ({ kind: "done", sessionID }),
  "session.execution.failed": ({ sessionID }) => ({ kind: "error", sessionID }),
  "session.execution.interrupted": ({ sessionID }) => ({ kind: "stopped", sessionID }),
  "permission.asked": ({ sessionID, id }) => ({ kind: "permission", sessionID, id }),
  "permission.replied": ({ sessionID, requestID: id }) => ({ kind: "answered", sessionID, id }),
  "form.created": ({ form: { sessionID, id } }) => ({ kind: "question", sessionID, id }),
  "form.replied": ({ sessionID, id }) => ({ kind: "answered", sessionID, id }),
  "form.cancelled": ({ sessionID, id }) => ({ kind: "answered", sessionID, id }),
}

export async function setup(ctx) {
  const rpc = ctx.client.rpc(PROTOCOL)
  const location = () => ctx.location ?? ctx.data.location.default()
  const [views, offer] = createSignal([])
  const ui = {
    offer,
    call: async (method, input) => rpc[method](input, { location: location() }),
    toast: (toast) => ctx.ui.toast.show(toast),
    choose: (title, options) => ctx.ui.dialog.select({ title, options }),
    notify: (request) => ctx.attention.notify(request),
  }
  const app = new App(ui, ctx.options)
  ctx.keymap.layer(() => ({ mode: "global", commands: views().map(command) }))
  await app.drawWith(ctx.renderer, (stage) => {
    const claim = (append, render) => ctx.ui.slot({ append, render })
    claim("prompt.footer", () => stage.onPrompt({ right: 2, bottom: 2 }))
    claim("session.composer.top", () => stage.onRequest({ right: 2, top: -3 }))
  })

  // One service has every open project, and each terminal hears of them all.
  const here = (place) => place?.directory === (app.directory ?? location()?.directory)
  let last = Promise.resolve()
  const observe = (event) => {
    const { sessionID } = event
    const session = ctx.data.session.get(sessionID) ?? ctx.client.session.get({ sessionID })
    last = Promise.all([session, last])
      .then(([found]) => here(found.location) && app.observe(event, found))
      .catch(() => {}) // The session was deleted.
  }
  const stops = [
    rpc.events.on("changed", (event) => here(event.location) && app.connect()),
    rpc.events.on("toast", (event) => here(event.location) && app.tell(event.data)),
    ...Object.entries(EVENTS).map(([type, read]) => ctx.data.on(type, (e) => observe(read(e.data)))),
    createRoot((stop) => {
      // The user can move to another project without leaving the terminal.
      createEffect((before) => {
        const directory = location()?.directory
        if (directory !== before) app.connect()
        return directory
      }, null)
      return stop
    }),
  ]
  return () => {
    for (const stop of stops) stop()
    app.close()
  }
}

function command({ name, title, aliases, run }) {
  return { id: `plainhook.${name}`, title, palette: true, slash: { name, aliases }, run }
}
