// Passes the model's reply through the worker as it streams. reply/ in Python knows the formats.
import { keepOriginals } from "./signed.js"

export async function attach(ctx, worker) {
  const keep = await keepOriginals(ctx)
  // Hooks on the response slow every request, so they are left out if no plugin wants them.
  if (worker.hello.replies?.length === 0) return
  const wanted = (event) => worker.hello.replies?.includes(event.kind)

  /** The worker's answer, or nothing if it fails: the rest of that reply then passes as it is. */
  async function ask(method, params) {
    try {
      const answer = await worker.ask(method, params)
      await keep(answer.signed)
      return answer
    } catch (error) {
      if (worker.faults.has(error.message)) return // It did not start, which is known.
      worker.fault(`plainhook left the rest of a reply as it was: ${error.message}`)
    }
  }

  await ctx.session.hook("http.response", (event) => {
    const { response, sessionID } = event
    // Some endpoints stream with no content type.
    const type = response.headers.get("content-type") ?? "text/event-stream"
    if (!wanted(event) || !response.ok || !response.body || !/event-stream/i.test(type)) return
    const rewrite = (params) => ask("reply.body", { sessionID, ...params })
    event.response = new Response(rewritten(response.body, rewrite), response)
  })

  // The answer to the latest frame of each reply that is under way on a WebSocket.
  const answers = new Map()
  const replyOf = (event) => `${event.sessionID} ${event.kind}`
  await ctx.session.hook("experimental.ws.send", (event) => void answers.delete(replyOf(event)))
  await ctx.session.hook("experimental.ws.receive", async (event) => {
    const { memo, failed } = answers.get(replyOf(event)) ?? {}
    if (!wanted(event) || failed) return
    const answer = await ask("reply.frame", { sessionID: event.sessionID, frame: event.frame, memo })
    if (answer) event.frame = answer.frame
    if (answer && !answer.memo) answers.delete(replyOf(event))
    else answers.set(replyOf(event), answer ?? { failed: true })
  })
}

function rewritten(body, rewrite) {
  const reader = body.getReader()
  const pieces = relay(reader, rewrite)
  return new ReadableStream(
    {
      async pull(controller) {
        let piece
        do piece = await pieces.next()
        while (piece.value === "")
        piece.done ? controller.close() : controller.enqueue(Buffer.from(piece.value, "latin1"))
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 }, // An error discards what is queued, so nothing is.
  )
}

/** Bytes travel as Latin-1, which keeps them exactly, wherever a chunk may end. */
async function* relay(reader, rewrite) {
  let answer = { unread: "", rescue: "" }
  let chunk
  do {
    // A broken connection ends the body too: what is held goes out before the error does.
    chunk = await reader.read().catch((error) => ({ done: true, error }))
    const fresh = Buffer.from(chunk.value ?? []).toString("latin1")
    if (!answer) {
      yield fresh
    } else if (chunk.done || /[\r\n]/.test(fresh)) {
      const { memo, rescue, unread } = answer
      answer = await rewrite({ bytes: unread + fresh, last: chunk.done, memo })
      yield answer ? answer.ready : rescue + unread + fresh
    } else {
      answer.unread += fresh
    }
  } while (!chunk.done)
  if ("error" in chunk) throw chunk.error
}
