// Introduces the teams on the live page, before a match and in its first moments.

import { element, showTeamColour } from "./page.js";

/** The names stay for this many seconds of play, at the field's edge. */
const PLAY_SECONDS = 2;

/** @type {(text: string, className: string) => HTMLElement} */
function createPlate(text, className) {
  const plate = Object.assign(document.createElement("li"), { className });
  plate.append(Object.assign(document.createElement("bdi"), { textContent: text }));
  plate.style.setProperty("--letters", String([...text].length));
  return plate;
}

/**
 * Shows the names if it is their time. They fill the screen only while nobody needs the field.
 * @type {(status: import("./page.js").MatchStatus, isWanted: boolean, isPlayer: boolean) => void}
 */
export function showIntroduction(status, isWanted, isPlayer) {
  const { teams, tick, tick_length, is_ready, countdown, result } = status;
  const intro = element("intro");
  const isDue = (is_ready || countdown !== null) && tick * tick_length < PLAY_SECONDS && !result;
  intro.hidden = !(isWanted && isDue && teams.length > 0);
  intro.classList.toggle("low", tick > 0 || isPlayer);
  const lineup = JSON.stringify(teams.map(({ name }) => name));
  if (intro.dataset.lineup === lineup) return;
  intro.dataset.lineup = lineup;
  intro.style.setProperty("--teams", String(teams.length));
  const plates = teams.map((team) => {
    const plate = createPlate(team.name, "");
    showTeamColour(plate, team);
    return plate;
  });
  if (plates.length === 2) plates.splice(1, 0, createPlate("vs", "versus"));
  intro.replaceChildren(...plates);
}
