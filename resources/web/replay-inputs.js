// The replay page's tables of what a strategy saw and answered in one tick.

import { formatNumber } from "./plots.js";

/** @typedef {Record<string, unknown>} Fields */

/**
 * Flattens nested fields to rows: `{ raw: { x: 1 } }` becomes `[["raw.x", "1"]]`.
 * @type {(fields: object, prefix?: string) => [string, string][]}
 */
function flatten(fields, prefix = "") {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (value && typeof value === "object") return flatten(value, `${prefix}${key}.`);
    return [[prefix + key, typeof value === "number" ? formatNumber(value) : String(value)]];
  });
}

/**
 * Builds a table with a column for each item and a row for each field.
 * @type {(caption: string, items: object[]) => HTMLTableElement}
 */
function itemTable(caption, items) {
  const result = document.createElement("table");
  result.createCaption().textContent = caption;
  const columns = items.map((item) => new Map(flatten(item)));
  for (const key of new Set(columns.flatMap((column) => [...column.keys()]))) {
    const row = result.insertRow();
    row.append(Object.assign(document.createElement("th"), { textContent: key }));
    columns.forEach((column) => (row.insertCell().textContent = column.get(key) ?? ""));
  }
  return result;
}

/** @type {(value: unknown) => value is object[]} */
const isListOfItems = (value) =>
  Array.isArray(value) && value.every((item) => typeof item === "object");

/**
 * Builds a table for each list among the fields, and one more for the other fields.
 * @type {(title: string, fields: Fields) => HTMLTableElement[]}
 */
export function fieldTables(title, fields) {
  const entries = Object.entries(fields);
  const lists = entries.flatMap(([key, value]) =>
    isListOfItems(value) ? [itemTable(`${title}.${key}`, value)] : [],
  );
  const rest = entries.filter(([, value]) => !isListOfItems(value));
  return rest.length ? [...lists, itemTable(title, [Object.fromEntries(rest)])] : lists;
}
