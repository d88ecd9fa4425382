// Puts the editor into a team's page, and tells how a draft's submission has fared.

import { saveDraft, showNotice, startEditor } from "../editor/editor.js";
import { element } from "../page.js";
import { callApiQuietly, confirmSignOutBy, isReloading } from "./api.js";
import { sendSubmission } from "./upload.js";

let hasStarted = false;
/** The id of the editor's submission that awaits its verdict. @type {number | null} */
let awaitedId = null;

/** @type {(file: string, source: string) => Promise<void>} */
async function submit(file, source) {
  // An upload that a newer one has replaced has no result.
  const sent = await sendSubmission(file, new Blob([source]));
  if (sent) awaitedId = sent.id;
}

/**
 * Starts the editor once a team has signed in. The page calls this after each poll.
 * @param {{ counts: number | null, submissions: { id: number, status: string }[] }} team
 */
export function showEditor({ counts, submissions }) {
  if (!hasStarted)
    startEditor({
      api: callApiQuietly,
      otherAuthor: "A teammate",
      submit,
      isSigningOut: () => isReloading,
    });
  hasStarted = true;
  const { id, status } = submissions.find(({ id }) => id === awaitedId) ?? {};
  if (!status) return;
  if (status === "waiting") return showNotice(`Submission ${id} has arrived, and is being tried…`);
  awaitedId = null;
  if (status === "ok") {
    showNotice(
      `Submission ${id} has passed${counts === id ? ", and now plays for your team" : ""}.`,
      "good",
    );
  } else {
    showNotice(
      `Submission ${id} doesn't count: its status is “${status}”. Its log is below the editor.`,
      "bad",
    );
  }
}

confirmSignOutBy(
  async () => (await saveDraft()) || confirm("Your last changes aren't saved. Sign out anyway?"),
);

// The address's fragment is for the token, so these links scroll without changing it.
for (const link of element("sections").querySelectorAll("button")) {
  link.onclick = () => {
    const section = /** @type {HTMLElement} */ (element(link.value).closest("section"));
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  };
}
