// A form that moves a body while the simulator is paused. It does what dragging does, by keyboard
// and to exact numbers.

import { ensureChildren, setText } from "./page.js";

/** @typedef {import("./simulator-controls.js").Body} Body */
/** @typedef {import("./simulator-controls.js").Pose} Pose */

/** Each number's key, its label, and what one press of an arrow key adds to it. */
const FIELDS = /** @type {const} */ ([
  ["x", "x (m)", 0.01],
  ["y", "y (m)", 0.01],
  ["angle", "angle (rad)", 0.05],
]);
const DECIMALS = 2;

/** @type {(text: string, control: HTMLElement) => HTMLLabelElement} */
function labelled(text, control) {
  const label = document.createElement("label");
  label.append(text, control);
  return label;
}

/**
 * Puts the form first in `parent`. Returns the function that shows the bodies, or hides the form
 * when it is given none.
 * @param {HTMLElement} parent
 * @param {(body: number, pose: Pose) => void} move
 */
export function addPoseForm(parent, move) {
  /** @type {Body[]} */
  let bodies = [];
  const form = Object.assign(document.createElement("fieldset"), { id: "pose", hidden: true });
  const legend = Object.assign(document.createElement("legend"), { textContent: "Move a body" });
  const choice = document.createElement("select");
  const inputs = FIELDS.map(([key, , step]) => {
    const input = document.createElement("input");
    input.type = "number";
    input.step = String(step);
    input.onchange = () => {
      const body = bodies[choice.selectedIndex];
      if (!body || !Number.isFinite(input.valueAsNumber)) return;
      const { x, y, angle } = body;
      move(choice.selectedIndex, { x, y, angle, [key]: input.valueAsNumber });
    };
    input.onblur = showPose;
    return input;
  });

  // The field in use keeps its number even if that is refused, so that arrows can step past a wall.
  function showPose() {
    const body = bodies[choice.selectedIndex];
    inputs.forEach((input, index) => {
      if (body && input !== document.activeElement) {
        input.value = body[FIELDS[index][0]].toFixed(DECIMALS);
      }
    });
  }

  choice.onchange = showPose;
  const numbers = inputs.map((input, index) => labelled(FIELDS[index][1], input));
  form.append(legend, labelled("Body", choice), ...numbers);
  parent.prepend(form);

  /** @param {Body[]} shown */
  return (shown) => {
    bodies = shown;
    form.hidden = !bodies.length;
    if (form.hidden) return;
    ensureChildren(choice, "option", bodies.length).forEach((option, index) =>
      setText(option, bodies[index].name),
    );
    showPose();
  };
}
