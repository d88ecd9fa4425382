// Talks to a contest's hall page, which shows the live page in a frame at `?hall`. The hall
// introduces the teams and has the sound switch, and keeps the frame until the finale is over.

import { setSoundOn } from "./sound.js";

export const IS_IN_HALL = new URLSearchParams(location.search).has("hall");

/**
 * Tells the hall how far the match has come. The message holds nothing that others may not know.
 * @param {"ready" | "playing" | "ended" | "finished"} type
 */
export function tellHall(type) {
  if (IS_IN_HALL) parent.postMessage({ type }, "*");
}

/** Obeys the hall's sound switch from now on. */
export function listenToHall() {
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.type === "sound") setSoundOn(Boolean(data.isOn));
  });
  tellHall("ready");
}
