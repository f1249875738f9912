// Adds the worker's agents, skills and commands. OpenCode lays the user's own over them.

export async function attach(ctx, worker) {
  // A worker that comes back with bad options has no catalog, and must not lift a restriction.
  let catalog = worker.hello.catalog ?? { agents: [], skills: [], commands: [] }

  await ctx.agent.transform((agents) => {
    for (const { name, description, mode, system } of catalog.agents) {
      if (agents.get(name)?.system) continue
      agents.update(name, (agent) => Object.assign(agent, { description, mode, system }))
    }
  })
  await ctx.skill.transform((skills) => {
    for (const skill of catalog.skills) if (!skills.get(skill.id)) skills.add(skill)
  })
  await ctx.command.transform((commands) => {
    for (const { name, description, template } of catalog.commands) {
      const execute = async ({ sessionID, prompt, delivery }) => {
        const text = template.replaceAll("$ARGUMENTS", () => prompt.text.trim())
        await ctx.session.prompt({ ...prompt, sessionID, text, delivery })
      }
      commands.add({ name, description, execute })
    }
  })

  /** Our read-only agent of that name, unless the user has given the name another prompt. */
  async function restricted(name) {
    const ours = catalog.agents.find((agent) => agent.name === name && agent.tools)
    if (!ours) return
    const live = await ctx.agent.get({ agentID: name }).catch(() => {})
    const prompt = live?.data?.system
    if (!prompt || prompt === ours.system) return ours
  }

  // Not permission rules: the user's global ones come later and win, and a user's own agent of
  // the same name would inherit ours.
  await ctx.session.hook("context", async ({ agent, tools }) => {
    const ours = await restricted(agent)
    if (!ours) return
    for (const tool of Object.keys(tools ?? {})) if (!ours.tools.includes(tool)) delete tools[tool]
  })
  await ctx.tool.hook("execute.before", async ({ agent, tool, input }) => {
    const ours = await restricted(agent)
    if (!ours || ours.uncheckedTools.includes(tool)) return
    const found = await Promise.all(catalog.agents.map(({ name }) => restricted(name)))
    const peers = found.filter(Boolean).map(({ name }) => name)
    const { refused } = await worker.ask("vet", { agent, tool, input, peers }).catch((error) => ({
      refused:
        `This ${tool} call was not run, because ${agent} is read-only and plainhook's check is ` +
        `down (${error.message}). Tell the user to run \`plainhook doctor\`.`,
    }))
    if (refused) throw new Error(refused)
  })

  const refresh = async () => {
    const latest = worker.hello.catalog ?? catalog
    if (JSON.stringify(latest) === JSON.stringify(catalog)) return
    catalog = latest
    await Promise.allSettled([ctx.agent, ctx.skill, ctx.command].map(async (each) => each.reload()))
  }
  worker.on("hello", refresh)
  return () => worker.off("hello", refresh)
}
