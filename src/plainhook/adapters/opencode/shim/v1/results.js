// A tool's result: V1's `{output, attachments, metadata}` and V2's `{content, metadata}`.
import { readFile, stat } from "node:fs/promises"
import { relative } from "node:path"

const SHELL_CUT = /^\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n/
const SHELL_NOTE = /\n\n(?=<shell_metadata>\n[^<]*<\/shell_metadata>$)/
const HEAD_CUT = /\n\n\.\.\.\d+ (?:bytes|lines) truncated\.\.\.\n\n.*\n.*$/
const MAX_UNCUT_BYTES = 5 * 1024 * 1024

export const text = (value) => ({ type: "text", text: value })
export const isText = ({ type }) => type === "text"

export function contentInV2(output, attachments = []) {
  return [text(output), ...attachments.map(({ url, mime }) => ({ type: "file", uri: url, mime }))]
}

/** Text parts become one. An attachment that is one of `known` keeps its V1 identity. */
export function contentInV1(content, known = []) {
  const parts = typeof content === "string" ? [text(content)] : content
  const texts = parts.filter(isText).map((part) => part.text)
  const attachments = parts
    .filter(({ type }) => type === "file")
    .map(
      ({ uri, mime }) => known.find(({ url }) => url === uri) ?? { type: "file", url: uri, mime },
    )
  return { output: texts.join("\n"), attachments: attachments.length ? attachments : undefined }
}

/** What a tool that is no plugin's has returned, as `result`. `save` writes a changed one back. */
export async function openResult(tool, output, directory) {
  if (typeof output.output !== "string") return openMcp(output)
  const metadata = { ...output.metadata, ...changedFiles(tool, output.metadata, directory) }
  const result = { content: contentInV2(output.output, output.attachments), metadata }
  const save = ({ content }) => Object.assign(output, contentInV1(content, output.attachments))
  const file = metadata.outputPath
  if (!file) return { result, save }
  if (tool === "bash") {
    const [tail, ...notes] = output.output.replace(SHELL_CUT, "").split(SHELL_NOTE)
    const content = [`${tail}\n[showing lines at the end; full output saved to ${file}]`, ...notes]
    return { result: { content: content.map(text), metadata }, save }
  }

  // V2 cuts the end off a long result only after the hooks, and not if one has cut it already.
  const cut = HEAD_CUT.exec(output.output)
  const size = (await stat(file).catch(() => {}))?.size
  if (!cut || !(size <= MAX_UNCUT_BYTES)) return { result, save }
  result.content[0].text = await readFile(file, "utf8")
  delete metadata.truncated
  const cutAndSave = ({ content, metadata }) => {
    const [first, ...rest] = typeof content === "string" ? [text(content)] : content
    const long = metadata?.truncated === undefined && first?.text?.length > cut.index
    const head = long && first.text.slice(0, first.text.lastIndexOf("\n", cut.index) + 1)
    save({ content: long ? [text(head.trimEnd() + cut[0]), ...rest] : content })
  }
  return { result, save: cutAndSave }
}

function openMcp(output) {
  const { content: given = [] } = output
  const save = ({ content }) => {
    output.content = [text(contentInV1(content).output), ...given.filter((part) => !isText(part))]
  }
  return {
    result: { content: given.filter(isText).map((part) => text(part.text)), metadata: {} },
    save,
  }
}

function changedFiles(tool, { filediff, files } = {}, directory) {
  const changed = { edit: filediff && [filediff], apply_patch: files }[tool]
  const inV2 = ({ file, filePath, movePath, type, ...counts }) => ({
    ...counts,
    file: relative(directory, file ?? movePath ?? filePath).replaceAll("\\", "/"),
    status: { add: "added", delete: "deleted" }[type] ?? "modified",
  })
  return changed && { files: changed.map(inV2) }
}
