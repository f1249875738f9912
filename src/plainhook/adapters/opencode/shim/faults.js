// OpenCode shows nothing that a plugin prints, so faults and notices are put into the session.

export async function attach(ctx, worker) {
  const told = new Set()
  // From the prompt hook a synthetic message joins the first request instead of causing another.
  async function show(sessionID, description, text = description) {
    try {
      await ctx.session.synthetic({ sessionID, text, description, resume: false })
    } catch (error) {
      worker.log("ERROR", `the user could not be told "${description}": ${error?.message}`)
    }
  }

  await ctx.session.hook("prompt", async ({ sessionID }) => {
    const notices = worker.notices.splice(0)
    if (notices.length) await show(sessionID, notices.join("\n"))
    const faults = [...worker.faults].filter((fault) => !told.has(sessionID + fault))
    if (!faults.length) return
    for (const fault of faults) told.add(sessionID + fault)
    const description = `${faults.join("\n")}\nRun \`plainhook doctor\`.`
    await show(sessionID, description, `Tell the user this, once: ${description}`)
  })
}
