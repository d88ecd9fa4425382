// Shrinks names until they fit their boxes, so that the hall reads each of them whole.

const SCALE_STEP = 0.92;
const MIN_SCALE = 0.2;
/** A long word is broken across lines rather than made smaller than this. */
const MIN_UNBROKEN_SCALE = 0.6;

/** @param {HTMLElement} box */
function fit(box) {
  const text = /** @type {HTMLElement} */ (box.firstElementChild);
  for (let scale = 1; scale > MIN_SCALE; scale *= SCALE_STEP) {
    text.style.fontSize = `${scale}em`;
    text.style.overflowWrap = scale < MIN_UNBROKEN_SCALE ? "anywhere" : "normal";
    if (text.offsetHeight <= box.clientHeight && text.offsetWidth <= box.clientWidth) return;
  }
}

/** The text that has been fitted since the window or the fonts last changed. */
let fitted = new WeakSet();

/** Fits the only child of each visible element of the class `fit`, if that isn't done yet. */
export function fitNewText() {
  for (const box of document.querySelectorAll(".fit")) {
    if (!(box instanceof HTMLElement) || fitted.has(box) || box.clientWidth === 0) continue;
    fit(box);
    fitted.add(box);
  }
}

function fitAllText() {
  fitted = new WeakSet();
  fitNewText();
}

addEventListener("resize", fitAllText);
document.fonts.addEventListener("loadingdone", fitAllText);
