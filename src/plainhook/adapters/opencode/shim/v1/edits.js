// V1's `edit` accepts a block whose first and last lines match, whatever stands between them.
import { readFile, stat } from "node:fs/promises"

const MAX_BYTES = 5 * 1024 * 1024
const NOT_FOUND =
  "Could not find oldString in the file. It must match exactly, including whitespace and indentation."

/**
 * Fails, as V2 would, if such a guess could replace non-ASCII text that `oldString` does not spell.
 * No hook can foresee the guess, so a model's ASCII view of that text would be written over it.
 */
export async function refuseGuess(path, oldString) {
  const trimmed = (text) => text.split("\n").map((line) => line.trim())
  const quoted = trimmed(oldString.replace(/\n$/, ""))
  if (oldString.split("\n").length < 3) return
  const found = await stat(path).catch(() => {})
  if (!found?.isFile() || found.size > MAX_BYTES) return
  const lf = (text) => text.replaceAll("\r\n", "\n")
  const real = lf(await readFile(path, "utf8"))
  if (real.includes(lf(oldString))) return
  const lines = trimmed(real)
  const known = new Set(quoted)
  const unquoted = (line) => /[^\0-\x7f]/.test(line) && !known.has(line)
  for (const [at, line] of lines.entries()) {
    if (line !== quoted[0]) continue
    const block = lines.slice(at, at + 2 * quoted.length + 1)
    const end = block.indexOf(quoted.at(-1), 2)
    if (end > 0 && block.slice(0, end).some(unquoted)) throw new Error(NOT_FOUND)
  }
}
