// OpenCode shows nothing that a plugin prints. So faults, warnings and notices become toasts, and
// where no terminal UI shows them, faults and notices are put into the session.
import { Terminals } from "./tui/server.js"

const withRemedy = (faults) => `${faults.join("\n")}\nRun \`plainhook doctor\`.`

export async function attach(ctx, worker) {
  const terminals = new Terminals(worker)
  const toasted = new Set()
  const told = new Set()

  /** One toast for all that is new, since each toast replaces the last. */
  async function toastNews() {
    const fresh = (texts) => [...new Set(texts)].filter((text) => !toasted.has(text))
    const [faults, warnings] = [fresh(worker.faults), fresh(worker.warnings)]
    const trouble = [...warnings, ...(faults.length ? [withRemedy(faults)] : [])]
    const notices = [...worker.notices]
    const text = [...trouble, ...notices].join("\n")
    if (!text || !(await terminals.toast(text, trouble.length > 0))) return
    worker.notices.splice(0, notices.length)
    for (const each of [...faults, ...warnings]) toasted.add(each)
  }

  // From the prompt hook a synthetic message joins the first request instead of causing another.
  async function post(sessionID, description, text = description) {
    try {
      await ctx.session.synthetic({ sessionID, text, description, resume: false })
    } catch (error) {
      worker.log("ERROR", `the user could not be told "${description}": ${error?.message}`)
    }
  }

  async function beforePrompt(sessionID) {
    const notices = worker.notices.splice(0)
    if (notices.length) await post(sessionID, notices.join("\n"))
    const faults = [...worker.faults].filter((fault) => !told.has(sessionID + fault))
    if (!faults.length) return
    for (const fault of faults) told.add(sessionID + fault)
    const text = withRemedy(faults)
    if (await terminals.toast(text, true)) return
    await post(sessionID, text, `Tell the user this, once: ${text}`)
  }

  // In turn, so that nothing is both toasted and posted.
  let last = Promise.resolve()
  const inTurn = (work) => (last = last.then(work))
  worker.on("tell", () => inTurn(toastNews))
  terminals.on("attached", () => {
    for (const fault of worker.faults) toasted.delete(fault) // This terminal has not seen them.
    inTurn(toastNews)
  })
  await ctx.session.hook("prompt", ({ sessionID }) => inTurn(() => beforePrompt(sessionID)))
  await terminals.listen(ctx)
}
