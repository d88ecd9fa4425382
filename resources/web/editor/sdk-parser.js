// Finds the names that a strategy can use by parsing its SDK's own sources, so that the editor's
// completion and reference can't fall out of date.

import { readCpp } from "./sdk-cpp.js";
import { readPython } from "./sdk-python.js";
import { readRust } from "./sdk-rust.js";

/** @typedef {import("./sdk-syntax.js").Member} Member */
/** @typedef {import("./sdk-syntax.js").SdkType} SdkType */
/** @typedef {"python" | "cpp" | "rust"} Language */
/**
 * @typedef {object} Sdk
 * @property {Language} language
 * @property {SdkType[]} types The world's type and then all that it leads to, with inherited members.
 * @property {Member[]} functions
 */

/** The families of games other than the duel, whose types the others build on. */
const FAMILIES = ["fish", "general", "robomaster"];

/** @type {(file: string) => Language} */
export const languageOf = (file) =>
  /\.py$/i.test(file) ? "python" : /\.rs$/i.test(file) ? "rust" : "cpp";

/**
 * Returns the SDK's type that a type's text names, such as `Unit` for `list[Unit]`.
 * @type {(types: SdkType[], text: string) => SdkType | undefined}
 */
export const typeNamedIn = (types, text) =>
  text
    .match(/\w+/g)
    ?.map((word) => types.find(({ name }) => name === word))
    .findLast(Boolean);

/** @type {(language: Language, family: string, sources: { name: string, text: string }[]) => Sdk} */
export function parseSdk(language, family, sources) {
  const stemOf = (/** @type {{ name: string }} */ { name }) =>
    /(\w+)\.\w+$/.exec(name)?.[1].toLowerCase() ?? "";
  const isForStrategies = (/** @type {{ name: string }} */ { name }) =>
    /\.(pyi|h|rs)$/.test(name) && !/referee|messages|testing|helpers|navigation/.test(name);
  const shared = sources.filter(
    (file) => isForStrategies(file) && !FAMILIES.includes(stemOf(file)),
  );
  // The family's own file comes last, so that its types replace the duel's of the same name.
  // In Rust, more of its world's methods are in a second file.
  const helpers = sources.find(({ name }) => name.endsWith(`${family}/helpers.rs`))?.text ?? "";
  const own = sources.filter((file) => stemOf(file) === family);
  const files = [...shared, ...own.map((file) => ({ ...file, text: file.text + helpers }))];
  const allText = files.map(({ text }) => text).join("\n");
  const read = { python: readPython, cpp: readCpp, rust: readRust }[language];
  const parsed = files.map((file) => ({ stem: stemOf(file), ...read(file.text, allText) }));
  const declared = new Map(parsed.flatMap(({ types }) => types).map((type) => [type.name, type]));

  /** @type {(type: SdkType | undefined) => Member[]} */
  const membersOf = (type) => {
    const all = type
      ? [...type.members, ...type.bases.flatMap((base) => membersOf(declared.get(base)))]
      : [];
    return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
  };
  const complete = [...declared.values()].map((type) => ({ ...type, members: membersOf(type) }));
  // A set that grows while it is visited gets its new items visited too.
  const reached = new Set(
    complete.filter(({ name }) => name === (language === "cpp" ? "IWorld" : "World")),
  );
  for (const { members } of reached) {
    for (const { type } of members) {
      const next = typeNamedIn(complete, type);
      if (next && next.name !== "Optional") reached.add(next);
    }
  }
  const functions = parsed
    .filter(({ stem }) => stem === "parameters")
    .flatMap((file) => file.functions);
  return {
    language,
    types: [...reached],
    functions: functions.filter(({ name, doc }) => doc && !name.startsWith("_")),
  };
}
