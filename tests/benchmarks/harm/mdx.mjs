// Reads a JSON list of MDX texts, and prints for each its nodes in order, or null if it does not parse.
import { json } from "node:stream/consumers";
import { createProcessor } from "@mdx-js/mdx";
import frontmatter from "remark-frontmatter";
import gfm from "remark-gfm";

const processor = createProcessor({ remarkPlugins: [frontmatter, gfm] });

function nodes(node) {
  if (node.type === "text") return [];
  const { type, name, depth, url, lang, ordered, checked, attributes = [], children = [] } = node;
  const facts = [type, name, depth, url, lang, ordered, checked, ...attributes.map((a) => a.name)];
  return [facts.filter((fact) => fact != null).join(" "), ...children.flatMap(nodes), "end"];
}

function structure(text) {
  try {
    return nodes(processor.parse(text));
  } catch {
    return null;
  }
}

console.log(JSON.stringify((await json(process.stdin)).map(structure)));
