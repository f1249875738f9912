// Forwards this directory's bus events, and posts the worker's messages into sessions.

export async function attach(ctx, worker) {
  worker.methods.post = async (message) => void (await ctx.session.synthetic(message))
  worker.methods.createSession = async ({ title }) => (await ctx.session.create({ title })).id

  async function isOurs(event) {
    const { sessionID } = event.data ?? {}
    const { location } = event.location || !sessionID ? event : await ctx.session.get({ sessionID })
    return location?.directory === ctx.location.directory
  }

  let attached = true
  async function forward() {
    for await (const event of ctx.event.subscribe()) {
      if (!attached) return
      const wanted = worker.hello.hooks?.event && !event.type.endsWith(".delta")
      try {
        if (wanted && (await isOurs(event))) await worker.ask("event", event)
      } catch (error) {
        worker.log("WARNING", `the event ${event.type} was lost: ${error?.message}`)
      }
    }
  }
  forward().catch((error) => worker.log("ERROR", `the event bus failed: ${error?.message}`))
  return () => (attached = false)
}
