// Reads the public types and functions of one file of the Rust SDK.

import * as cm from "./codemirror.js";
import { commentAbove, findAll, textOf } from "./sdk-syntax.js";

/** @typedef {import("./sdk-syntax.js").Member} Member */
/** @typedef {import("./sdk-syntax.js").SyntaxNode} SyntaxNode */

/** The SDK's types have their `pose`'s or their `body`'s fields too, by `Deref`. */
const BASE_FIELDS = ["pose", "body"];

/**
 * Expands the SDK's macros of the two kinds that declare names: those that add methods, and those
 * that add shared fields to a struct. `sdk` is the text of all files, in which they are defined.
 * @type {(source: string, sdk: string) => string}
 */
function expandMacros(source, sdk) {
  let expanded = source;
  for (const [definition, name, pattern, body] of sdk.matchAll(
    /^macro_rules! (\w+) \{\n {4}\((.*)\) => \{([^]*?)\};\n\}/gm,
  )) {
    const sharedFields = /pub struct \$name \{\n([^$]*)/.exec(body)?.[1];
    const variables = Array.from(pattern.matchAll(/\$\w+/g), String);
    expanded = expanded.replace(definition, "");
    if (sharedFields) {
      expanded = expanded.replace(
        new RegExp(`^${name}! \\{\\n([^]*?) {4}(\\w+) \\{\\n([^]*?)^\\}`, "gm"),
        (_, doc, type, own) =>
          `${doc}pub struct ${type} {\n${sharedFields}${own.replace(/^ +(?=\w+:)/gm, "pub ")}`,
      );
    } else if (body.includes("pub fn")) {
      expanded = expanded.replace(new RegExp(`${name}!\\((.*)\\);`, "g"), (_, given) =>
        body.replace(
          /\$\w+/g,
          (variable) => given.split(", ")[variables.indexOf(variable)] ?? "crate",
        ),
      );
    }
  }
  return expanded;
}

/** @type {(original: string, sdk: string) => import("./sdk-syntax.js").SdkFile} */
export function readRust(original, sdk) {
  const source = expandMacros(original, sdk);
  const text = (/** @type {SyntaxNode | null | undefined} */ node) => textOf(source, node);
  const isPublic = (/** @type {SyntaxNode} */ node) => text(node.getChild("Vis")) === "pub";
  /** @type {(item: SyntaxNode) => Member} */
  const readFunction = (item) => ({
    name: text(item.getChild("BoundIdentifier")),
    parameters: text(item.getChild("ParamList")).replace(/^\((&(mut )?)?self(, )?/, "("),
    type:
      /^-> ([^{;]*)/
        .exec(textOf(source, { from: item.getChild("ParamList")?.to ?? item.to, to: item.to }))?.[1]
        .trim() ?? "",
    doc: commentAbove(source, item),
  });

  const root = cm.rustLanguage.parser.parse(source).topNode;
  const items = findAll(root, "StructItem", "TraitItem", "ImplItem", "FunctionItem", "ModItem");
  const ofKind = (/** @type {string} */ kind) => items.filter(({ name }) => name === kind);
  const types = [...ofKind("StructItem"), ...ofKind("TraitItem")].filter(isPublic).map((item) => {
    const name = text(item.getChild("TypeIdentifier"));
    const fields = findAll(item, "FieldDeclaration")
      .filter(isPublic)
      .map((field) => ({
        name: text(field.getChild("FieldIdentifier")),
        parameters: null,
        type: text(field.lastChild),
        doc: commentAbove(source, field),
      }));
    const blocks = ofKind("ImplItem").filter((block) => text(block).startsWith(`impl ${name} {`));
    const methods = [
      ...findAll(item, "FunctionItem"),
      ...blocks.flatMap((block) => findAll(block, "FunctionItem").filter(isPublic)),
    ];
    const bases = fields
      .filter((field) => BASE_FIELDS.includes(field.name))
      .map((field) => field.type);
    // Whatever has a position is `Located`.
    if (fields.some((field) => field.name === "x")) bases.push("Located");
    return {
      name,
      doc: commentAbove(source, item),
      bases,
      members: [...fields, ...methods.map(readFunction)],
    };
  });
  return { types, functions: ofKind("FunctionItem").filter(isPublic).map(readFunction) };
}
