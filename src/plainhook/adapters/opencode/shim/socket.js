// On a WebSocket OpenCode sends only a request's new messages, as long as no earlier one changes.

/** Gives a function that tells whether a request's session is continued in that way. */
export async function watchSockets(ctx) {
  const keys = new Map() // By session, for the provider of its latest request.
  const known = new Map()
  await ctx.session.hook("experimental.ws.send", async ({ sessionID }) => {
    const key = keys.get(sessionID)
    if (!key || known.get(key)) return
    known.set(key, true)
    await ctx.storage.set(key, true).catch(() => {})
  })
  return async ({ sessionID, model }) => {
    const key = `socket:${sessionID}:${model?.providerID}`
    keys.set(sessionID, key)
    if (!known.has(key)) known.set(key, await ctx.storage.get(key).catch(() => {}))
    return Boolean(known.get(key))
  }
}
