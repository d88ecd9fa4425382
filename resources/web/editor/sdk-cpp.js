// Reads the public classes and functions of one header of the C++ SDK.

import * as cm from "./codemirror.js";
import { commentAbove, findAll, textOf } from "./sdk-syntax.js";

/** @typedef {import("./sdk-syntax.js").Member} Member */
/** @typedef {import("./sdk-syntax.js").SyntaxNode} SyntaxNode */

/** @type {(header: string) => import("./sdk-syntax.js").SdkFile} */
export function readCpp(header) {
  // The grammar loses its way at several fields with initial values in one declaration.
  const source = header.replace(/^[^/()\n]*;$/gm, (line) => line.replace(/ = [^,;]+|\{\}/g, ""));

  /** Reads one declaration, which may name several fields. @type {(node: SyntaxNode) => Member[]} */
  function readDeclaration(node) {
    const [method] = findAll(node, "FunctionDeclarator", "CompoundStatement");
    const isMethod = method?.name === "FunctionDeclarator";
    const names = isMethod ? [method.firstChild] : node.getChildren("FieldIdentifier");
    const type = textOf(source, { from: node.from, to: names[0]?.from ?? node.from })
      .replace(
        /\b(virtual|inline|const)\b|\b(std|Strategy|General|Pool|RoboMaster)::|&|\[\[\w+\]\]/g,
        "",
      )
      .trim();
    // A constructor or a destructor has no type.
    return names
      .filter(() => type !== "")
      .map((name) => ({
        name: textOf(source, name),
        parameters: isMethod
          ? textOf(source, method.getChild("ParameterList")).replace(/const |&|std::/g, "")
          : null,
        type: type === "void" ? "" : type,
        doc: commentAbove(source, node),
      }));
  }

  const root = cm.cppLanguage.parser.parse(source).topNode;
  const definitions = findAll(root, "StructSpecifier", "ClassSpecifier", "FunctionDefinition");
  const types = definitions.flatMap((definition) => {
    const body = definition.getChild("FieldDeclarationList");
    if (!body) return [];
    let isPublic = definition.name === "StructSpecifier";
    const members = findAll(
      body,
      "AccessSpecifier",
      "FieldDeclaration",
      "FunctionDefinition",
    ).flatMap((node) => {
      if (node.name !== "AccessSpecifier") return isPublic ? readDeclaration(node) : [];
      isPublic = textOf(source, node).startsWith("public");
      return [];
    });
    return {
      name: textOf(source, definition.getChild("TypeIdentifier")),
      doc: commentAbove(source, definition),
      bases: textOf(source, definition.getChild("BaseClassClause")).match(/\w+/g) ?? [],
      members: members.filter(({ name }) => /^[A-Z]\w*$/.test(name)),
    };
  });
  const functions = definitions.filter(({ name }) => name === "FunctionDefinition");
  return { types, functions: functions.flatMap(readDeclaration) };
}
