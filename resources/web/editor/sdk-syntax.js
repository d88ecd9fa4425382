// What the readers of the three SDKs' sources share.

/** @typedef {import("@lezer/common").SyntaxNode} SyntaxNode */
/**
 * A field, a method or a function that a strategy may use.
 * @typedef {object} Member
 * @property {string} name
 * @property {string | null} parameters Its parameters in brackets, or null if it isn't called.
 * @property {string} type Its value's type, as the source writes it.
 * @property {string} doc
 */
/** @typedef {{ name: string, doc: string, bases: string[], members: Member[] }} SdkType */
/** @typedef {{ types: SdkType[], functions: Member[] }} SdkFile */

/**
 * Returns a node's text on one line, or an empty text for no node.
 * @type {(source: string, node: { from: number, to: number } | null | undefined) => string}
 */
export const textOf = (source, node) =>
  node
    ? source
        .slice(node.from, node.to)
        .replace(/\s+/g, " ")
        .replace(/\( /, "(")
        .replace(/,? \)/, ")")
        .trim()
    : "";

/**
 * Returns the nodes of these kinds under `root`, without those inside one of them.
 * @type {(root: SyntaxNode, ...kinds: string[]) => SyntaxNode[]}
 */
export function findAll(root, ...kinds) {
  const found = [];
  for (let child = root.firstChild; child; child = child.nextSibling) {
    found.push(...(kinds.includes(child.name) ? [child] : findAll(child, ...kinds)));
  }
  return found;
}

/**
 * Returns the first paragraphs of a comment as plain text, without sections and link markup.
 * @param {string} comment
 */
export const plainDoc = (comment) =>
  comment
    .split(/^\s*(?:# |```|>>> )/m)[0]
    .replace(/\[(`[^`]+`)\](\([^)]*\))?/g, "$1")
    .replace(/`+/g, "")
    .replace(/\s+/g, " ")
    .trim();

/**
 * Returns the `///` comment above a node of C++ or Rust.
 * @type {(source: string, node: SyntaxNode) => string}
 */
export function commentAbove(source, node) {
  const above = source.slice(0, node.from).split("\n").slice(0, -1);
  const lines = [];
  while (/^\s*(\/\/\/|#\[|\[\[|template\b)/.test(above.at(-1) ?? ""))
    lines.unshift(above.pop() ?? "");
  return plainDoc(lines.flatMap((line) => /^\s*\/\/\/(.*)/.exec(line)?.[1] ?? []).join("\n"));
}
