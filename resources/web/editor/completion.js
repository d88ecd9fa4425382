// Completes the SDK's names as they are typed, and explains one under the mouse.
//
// It finds an expression's type by following its variables back to `world`, through the assignments
// and loops above it. Where that fails it offers nothing, since a wrong name would mislead.

import { createElement } from "../contest/dom.js";
import * as cm from "./codemirror.js";
import { signatureOf } from "./reference.js";
import { typeNamedIn } from "./sdk-parser.js";

/** @typedef {import("./sdk-parser.js").Sdk} Sdk */
/** @typedef {import("./sdk-syntax.js").Member} Member */

/** A name with any calls and indices after it. Their brackets may hold one more pair. */
const STEP = String.raw`\w+(?:\((?:[^()\n]|\([^()\n]*\))*\)|\[[^\]\n]*\])*`;
const CHAIN = String.raw`${STEP}(?:(?:\.|->)${STEP})*`;
const LIST = /\b(list|dict|vector|map|Vec|Iterator)\b|^&?\[/;
/** Rust's methods that keep a list a list, or a value what it is. */
const UNCHANGING = ["iter", "into_iter", "copied", "clone", "unwrap"];
/** How far back along its line an expression is looked for, in characters. */
const MAX_EXPRESSION_LENGTH = 200;

/**
 * Returns the text of an expression's type, or an empty text. `above` is the code before it.
 * @type {(sdk: Sdk, expression: string, above: string) => string}
 */
function typeOfExpression(sdk, expression, above) {
  const picked = /^(?:min|max)\(([^,]*)/.exec(expression)?.[1];
  if (picked) return itemOf(sdk, typeOfExpression(sdk, picked, above));
  const chain = new RegExp(`^[&*]?(${CHAIN})`).exec(expression)?.[1] ?? "";
  let type = "";
  for (const [index, step] of (chain.match(new RegExp(STEP, "g")) ?? []).entries()) {
    const name = /\w+/.exec(step)?.[0] ?? "";
    if (index === 0) type = typeOfVariable(sdk, name, above);
    else if (!UNCHANGING.includes(name))
      type = membersOf(sdk, type).find((it) => it.name === name)?.type ?? "";
    if (step.endsWith("]")) type = itemOf(sdk, type);
  }
  return type;
}

/** @type {(sdk: Sdk, list: string) => string} */
const itemOf = (sdk, list) => typeNamedIn(sdk.types, list)?.name ?? "";

/** @type {(sdk: Sdk, type: string) => Member[]} */
const membersOf = (sdk, type) =>
  LIST.test(type) ? [] : (typeNamedIn(sdk.types, type)?.members ?? []);

/**
 * Returns the type that the last declaration of a variable gives it.
 * @type {(sdk: Sdk, name: string, above: string) => string}
 */
function typeOfVariable(sdk, name, above) {
  if (name === "world") return sdk.types[0]?.name ?? "";
  const lines = above.split("\n");
  while (lines.length > 0) {
    const line = lines.pop() ?? "";
    if (!line.includes(name)) continue;
    const typeOf = (/** @type {string} */ expression) =>
      typeOfExpression(sdk, expression.trim(), lines.join("\n"));
    const looped = new RegExp(String.raw`\bfor\b[^;=]*?\b${name}(?: in | ?: )(.+)`).exec(line)?.[1];
    if (looped) return itemOf(sdk, typeOf(looped));
    const declared = new RegExp(String.raw`([\w<>]+)[&* ]+${name}\b|\b${name}: ([^=,)]+)`).exec(
      line,
    );
    const written = (sdk.language === "cpp" ? declared?.[1] : declared?.[2]) ?? "";
    if (typeNamedIn(sdk.types, written)) return written;
    // Several variables may be assigned at once, each from its own value.
    const [, targets, values] = /^([^=]*?)\s*=(?!=)\s*\(?(.*)/.exec(line) ?? [];
    const isTarget = (/** @type {string} */ target) =>
      new RegExp(String.raw`(^|[\s(&])${name}\)?$`).test(target);
    const index = targets?.split(",").findIndex(isTarget) ?? -1;
    if (index >= 0)
      return typeOf(targets.includes(",") ? (values.split(",")[index] ?? "") : values);
    if (new RegExp(String.raw`^def move\(${name}\b`).test(line)) return sdk.types[0]?.name ?? "";
  }
  return "";
}

/**
 * Returns the names that can stand at a position: an expression's members after a dot, and
 * otherwise null.
 * @type {(sdk: Sdk, state: import("@codemirror/state").EditorState, position: number) => Member[] | null}
 */
function membersAt(sdk, state, position) {
  const start = Math.max(state.doc.lineAt(position).from, position - MAX_EXPRESSION_LENGTH);
  const before = state.sliceDoc(start, position);
  if (!/(\.|->)$/.test(before)) return null;
  const owner = new RegExp(String.raw`\b(${CHAIN})(?:\.|->)$`).exec(before)?.[1] ?? "";
  return membersOf(sdk, typeOfExpression(sdk, owner, state.sliceDoc(0, position)));
}

/** @param {Member} member */
const toCompletion = (member) => ({
  label: member.name,
  type: member.parameters === null ? "property" : "method",
  detail: signatureOf(member),
  info: member.doc || undefined,
  // A method without its brackets is a common mistake, so they are added with the cursor inside.
  apply:
    member.parameters === null
      ? undefined
      : cm.snippet(`${member.name}(${member.parameters === "()" ? ")${}" : "${})"}`),
});

/**
 * Returns CodeMirror's extensions for completion and for help under the mouse.
 * @param {() => Sdk | null} currentSdk
 */
export function sdkHelp(currentSdk) {
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const complete = (context) => {
    const { state, pos, explicit } = context;
    const sdk = currentSdk();
    const from = context.matchBefore(/\w*/)?.from ?? pos;
    if (!sdk || /Comment|String/.test(cm.syntaxTree(state).resolveInner(pos, -1).name)) return null;
    const members = membersAt(sdk, state, from);
    const isCalled = /^\w*\(/.test(state.sliceDoc(pos, state.doc.lineAt(pos).to));
    const options = (members ?? sdk.functions)
      .map(toCompletion)
      .map((option) => (isCalled ? { ...option, apply: undefined } : option));
    // Other words are completed only on request, so that Enter after a new name starts a new line.
    return members || explicit ? { from, options, validFor: /^\w*$/ } : null;
  };
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const completeWord = (context) =>
    context.explicit && !context.matchBefore(/(\.|->)\w*/) ? cm.completeAnyWord(context) : null;
  const explain = cm.hoverTooltip(({ state }, position) => {
    const sdk = currentSdk();
    const word = state.wordAt(position);
    if (!sdk || !word) return null;
    const name = state.sliceDoc(word.from, word.to);
    const member = (membersAt(sdk, state, word.from) ?? sdk.functions).find(
      (it) => it.name === name,
    );
    if (!member) return null;
    const dom = createElement(
      "div",
      "sdk-help",
      createElement("code", "", name + signatureOf(member)),
      createElement("p", "", member.doc),
    );
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
  });
  return [cm.autocompletion({ override: [complete, completeWord] }), explain];
}
