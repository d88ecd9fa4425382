// Shows code in CodeMirror, with highlighting, completion, and errors at their lines.

import * as cm from "./codemirror.js";
import { sdkHelp } from "./completion.js";
import { languageOf } from "./sdk-parser.js";

/** @typedef {import("./text-area.js").CodeView} CodeView */

/** Whether this build of botfield has CodeMirror. */
export const hasCodeMirror = "EditorView" in cm;

/**
 * Creates the editor. `currentSdk` returns the names to complete, once they are known.
 * @type {(parent: HTMLElement, onEdit: (text: string) => void, currentSdk: () => import("./sdk-parser.js").Sdk | null) => CodeView}
 */
export function createCodeArea(parent, onEdit, currentSdk) {
  const view = new cm.EditorView({ parent });
  const reportEdits = cm.EditorView.updateListener.of(({ docChanged, state, transactions }) => {
    const isTyped = !transactions.some((change) => change.annotation(cm.Transaction.remote));
    if (docChanged && isTyped) onEdit(state.doc.toString());
  });
  const extensions = (/** @type {string} */ file) => [
    { python: cm.python, cpp: cm.cpp, rust: cm.rust }[languageOf(file)](),
    sdkHelp(currentSdk),
    cm.lintGutter(),
    cm.lineNumbers(),
    cm.history(),
    cm.drawSelection(),
    cm.highlightActiveLine(),
    cm.highlightSelectionMatches(),
    cm.indentUnit.of("    "),
    cm.indentOnInput(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    cm.syntaxHighlighting(cm.classHighlighter),
    cm.keymap.of([
      // The page runs the draft on these keys, so they mustn't add a line.
      { key: "Mod-Enter", run: () => true },
      { key: "Tab", run: cm.acceptCompletion },
      ...cm.closeBracketsKeymap,
      ...cm.defaultKeymap,
      ...cm.searchKeymap,
      ...cm.historyKeymap,
      cm.indentWithTab,
    ]),
    cm.EditorView.darkTheme.of(true),
    cm.EditorView.lineWrapping,
    cm.EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
    reportEdits,
  ];
  const lineAt = (/** @type {number} */ number) =>
    view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
  return {
    open: (file, doc) =>
      view.setState(cm.EditorState.create({ doc, extensions: extensions(file) })),
    replace(insert) {
      // Only the part that differs is replaced, so that the cursor and the scrolling stay.
      const old = view.state.doc.toString();
      const shorter = Math.min(old.length, insert.length);
      let from = 0;
      while (from < shorter && old[from] === insert[from]) from++;
      let kept = 0;
      while (kept < shorter - from && old.at(-1 - kept) === insert.at(-1 - kept)) kept++;
      view.dispatch({
        changes: { from, to: old.length - kept, insert: insert.slice(from, insert.length - kept) },
        annotations: [cm.Transaction.remote.of(true), cm.Transaction.addToHistory.of(false)],
      });
    },
    mark(diagnostics) {
      const marks = diagnostics.map(({ line, severity, message }) => {
        const { from, to, text } = lineAt(line ?? 1);
        return { from: from + Math.max(0, text.search(/\S/)), to, severity, message };
      });
      view.dispatch(cm.setDiagnostics(view.state, marks));
    },
    goTo(line) {
      const { to } = lineAt(line);
      view.dispatch({
        selection: { anchor: to },
        effects: cm.EditorView.scrollIntoView(to, { y: "center" }),
      });
      view.focus();
    },
  };
}
