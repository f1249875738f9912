// V1 waits for its plugins to start, so one that never finishes must not hold it up for good.

const START_MS = 20_000

/** What `work` gives, or an error if that takes too long. */
export async function inTime(work) {
  let timer
  const late = new Promise((_, reject) => {
    const error = new Error(`it took over ${START_MS / 1000} s; V1 answers no calls at start-up`)
    timer = setTimeout(reject, START_MS, error)
  })
  try {
    return await Promise.race([work, late])
  } finally {
    clearTimeout(timer)
  }
}
