// Starts the editor on the page of `botfield edit`.

import { sendRequest } from "../contest/request.js";
import { startEditor } from "./editor.js";

function takeTokenFromUrl() {
  if (!location.hash) return;
  sessionStorage.setItem("editor", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}

takeTokenFromUrl();
// After the command is started again, its new address differs only in the token.
addEventListener("hashchange", () => {
  takeTokenFromUrl();
  location.reload();
});

const token = sessionStorage.getItem("editor") ?? "";
startEditor({
  api: async (path, body) => (await sendRequest(`/api${path}`, token, body)).json(),
  otherAuthor: "Another program",
});
