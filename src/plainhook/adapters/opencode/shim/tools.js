// Offers the worker's tools to the model, and puts their questions to OpenCode's rules.

const DECLINED = "Permission.DeclinedError"

export async function attach(ctx, worker) {
  /** The calls that are running, each with the last refusal that it met. */
  const calls = new Map()

  worker.methods.permits = async (question) => {
    try {
      await ctx.permission.assert(question)
      return true
    } catch (refusal) {
      const call = calls.get(`${question.sessionID} ${question.source.id}`)
      if (call) call.refusal = refusal
      // A plain "reject" stops the tool, which might otherwise go on to ask something else.
      if (refusal?._tag === DECLINED) call?.stop.abort()
      return false
    }
  }

  const execute = (name) => async (input, { sessionID, agent, messageID, id, signal }) => {
    const key = `${sessionID} ${id}`
    const call = { stop: new AbortController() }
    calls.set(key, call)
    const params = { name, input, sessionID, agent, messageID, id }
    const result = await worker
      .run("tool", params, { signal: AbortSignal.any([signal, call.stop.signal]) })
      .catch((error) => ({
        failure: `plainhook's worker failed during ${name}, which may be half done: ${error.message}`,
      }))
    calls.delete(key)
    // Only OpenCode's own error ends the turn, as rejecting one of its own tools does.
    if (call.stop.signal.aborted) throw call.refusal
    if (!("failure" in result)) return result
    // The user may have rejected with a few words for the model.
    throw new Error([result.failure, call.refusal?.error?.feedback].filter(Boolean).join("\n"))
  }

  await ctx.tool.transform((tools) => {
    for (const { name, description, input, permission } of worker.hello.tools ?? []) {
      // Without `codemode: false` a tool can be called only from inside `execute`.
      const options = { codemode: false, ...(permission && { permission }) }
      tools.add({ name, description, input, options, execute: execute(name) })
    }
  })
}
