// Reads the public classes and functions of one file of the Python SDK.

import * as cm from "./codemirror.js";
import { findAll, plainDoc, textOf } from "./sdk-syntax.js";

/** @typedef {import("./sdk-syntax.js").Member} Member */
/** @typedef {import("./sdk-syntax.js").SyntaxNode} SyntaxNode */

/** @type {(source: string) => import("./sdk-syntax.js").SdkFile} */
export function readPython(source) {
  const text = (/** @type {SyntaxNode | null | undefined} */ node) => textOf(source, node);
  const docstring = (/** @type {SyntaxNode | null | undefined} */ statement) => {
    const string = statement?.name === "ExpressionStatement" && statement.getChild("String");
    return string ? plainDoc(source.slice(string.from + 3, string.to - 3)) : "";
  };
  const bodyDoc = (/** @type {SyntaxNode} */ definition) =>
    docstring(definition.getChild("Body")?.getChild("Statement"));
  const annotation = (/** @type {SyntaxNode} */ node) =>
    text(node.getChild("TypeDef")).replace(/^(:|->)\s*/, "");

  /** @type {(definition: SyntaxNode) => Member} */
  const readFunction = (definition) => ({
    name: text(definition.getChild("VariableName")),
    parameters: /property$/.test(text(definition.parent?.getChild("Decorator")))
      ? null
      : text(definition.getChild("ParamList"))
          .replace(/^\(self(, )?/, "(")
          .replace(", /", ""),
    type: annotation(definition).replace(/^None$/, ""),
    doc: bodyDoc(definition),
  });

  /** Reads the attributes that `__init__` sets. @type {(init: SyntaxNode) => Member[]} */
  function readAttributes(init) {
    /** @type {Member[]} */
    const members = [];
    for (const statement of findAll(init, "AssignStatement")) {
      const name = /^self\.(\w+)$/.exec(text(statement.firstChild))?.[1];
      if (!name) continue;
      // With no annotation, the value is a constructor's, a parameter, or a choice from a list.
      const value = text(statement.lastChild);
      const [, list, created] = /^(\[?) ?([A-Z]\w*)\(/.exec(value) ?? [];
      const inferred = list ? `list[${created}]` : created;
      const chosenFrom = members.find((member) => value.includes(` in self.${member.name} `));
      const parameter = [...text(init.getChild("ParamList")).matchAll(/(\w+): (\w+)/g)].find(
        (match) => match[1] === value,
      );
      const type = annotation(statement) || inferred || chosenFrom?.type || parameter?.[2] || "";
      members.push({ name, parameters: null, type, doc: docstring(statement.nextSibling) });
    }
    return members;
  }

  const root = cm.pythonLanguage.parser.parse(source).topNode;
  const types = root.getChildren("ClassDefinition").map((definition) => {
    const body = /** @type {SyntaxNode} */ (definition.getChild("Body"));
    const members = findAll(body, "FunctionDefinition", "AssignStatement").flatMap((node) => {
      if (node.name === "AssignStatement") {
        return {
          name: text(node.firstChild),
          parameters: null,
          type: annotation(node),
          doc: docstring(node.nextSibling),
        };
      }
      const method = readFunction(node);
      return method.name === "__init__" ? readAttributes(node) : method;
    });
    return {
      name: text(definition.getChild("VariableName")),
      doc: bodyDoc(definition),
      bases: text(definition.getChild("ArgList")).match(/\w+/g) ?? [],
      members: members.filter(({ name }) => !name.startsWith("_")),
    };
  });
  return { types, functions: root.getChildren("FunctionDefinition").map(readFunction) };
}
