// A tool's result: V1's `{output, attachments, metadata}` and V2's `{content, metadata}`.
import { relative } from "node:path"

const SHELL_CUT = /^\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n/
const SHELL_NOTE = /\n\n(?=<shell_metadata>\n[^<]*<\/shell_metadata>$)/

export const text = (value) => ({ type: "text", text: value })

export function contentInV2(output, attachments = []) {
  return [text(output), ...attachments.map(({ url, mime }) => ({ type: "file", uri: url, mime }))]
}

/** Text parts become one. An attachment that is one of `known` keeps its V1 identity. */
export function contentInV1(content, known = []) {
  const parts = typeof content === "string" ? [text(content)] : content
  const texts = parts.filter(({ type }) => type === "text").map((part) => part.text)
  const attachments = parts
    .filter(({ type }) => type === "file")
    .map(({ uri, mime }) => known.find(({ url }) => url === uri) ?? { type: "file", url: uri, mime })
  return { output: texts.join("\n"), attachments: attachments.length ? attachments : undefined }
}

/** What one of V1's own tools has returned. */
export function resultInV2(tool, { output, attachments, metadata }, directory) {
  const result = { content: contentInV2(output, attachments), metadata: { ...metadata } }
  const changed = metadata?.filediff ? [metadata.filediff] : tool === "apply_patch" && metadata.files
  if (changed) {
    result.metadata.files = changed.map(({ file, filePath, movePath, type, ...counts }) => ({
      ...counts,
      file: relative(directory, file ?? movePath ?? filePath).replaceAll("\\", "/"),
      status: { add: "added", delete: "deleted" }[type] ?? "modified",
    }))
  }
  if (tool === "bash" && metadata?.outputPath) {
    const [tail, ...notes] = output.replace(SHELL_CUT, "").split(SHELL_NOTE)
    const saved = `[showing lines at the end; full output saved to ${metadata.outputPath}]`
    result.content = [`${tail}\n${saved}`, ...notes].map(text)
  }
  return result
}
