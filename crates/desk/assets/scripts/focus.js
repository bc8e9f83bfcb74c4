// Sets a picture's focus by a click or the arrow keys, and previews the crops that it gives.

import { announceChange, inputNamed, onFormShown } from "./editors.js";
import { element } from "./elements.js";

/** @typedef {[number, number]} Point In per cent, from the left and from the top. */

/**
 * As in show/focus.rs.
 * @type {[string, number, number][]}
 */
const CROPS = [
  ["Wide", 384, 128],
  ["Square", 128, 128],
  ["Tall", 72, 128],
];
/** @type {Point} */
const MIDDLE = [50, 50];
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LONGEST_DRAWN = 960;

onFormShown((form) => {
  const input = inputNamed(form, "values.focus");
  const chooser = form.querySelector("input[type=file]");
  const stored = form.querySelector("[data-picture]")?.getAttribute("data-picture");
  if (input && chooser instanceof HTMLInputElement && typeof stored === "string") improve(input, chooser, stored);
});

/**
 * @param {HTMLInputElement} input
 * @param {HTMLInputElement} chooser
 * @param {string} stored The address of the picture that is there already, if one is.
 */
function improve(input, chooser, stored) {
  const picture = element("canvas", {});
  const mark = element("span", { className: "mark" });
  const label = "Set the focus: click the picture, or use the arrow keys";
  const stage = element("button", { type: "button", className: "stage", ariaLabel: label }, picture, mark);
  const crops = CROPS.map(([name, width, height]) =>
    element("canvas", { width, height, role: "img", ariaLabel: `${name} crop` }),
  );
  const clear = element("button", { type: "button", className: "small" }, "Clear the focus");
  const status = element("span", { className: "offscreen", ariaLive: "polite" });
  const hint = element("span", { className: "quiet" }, "Click the picture, or use the arrow keys on it.");
  const previews = element("div", { className: "crops" }, ...crops);
  const beside = element("div", { className: "stack" }, hint, previews, clear);
  const picker = element("div", { className: "focus-picker", hidden: true }, stage, beside, status);
  input.before(picker);

  function show() {
    const [x, y] = pointIn(input.value);
    mark.style.left = `${x}%`;
    mark.style.top = `${y}%`;
    mark.classList.toggle("unset", !input.value);
    for (const crop of crops) drawCrop(crop, picture, [x, y]);
  }

  /** @param {Point} [point] */
  function set(point) {
    const [x, y] = (point ?? MIDDLE).map((share) => Math.round(Math.min(Math.max(share, 0), 100)));
    input.value = point ? `${x}% ${y}%` : "";
    status.textContent = `${x}% from the left, ${y}% from the top`;
    announceChange(input);
  }

  async function load() {
    const file = chooser.files?.[0];
    const isPicture = file ? file.type.startsWith("image/") : stored !== "";
    input.closest(".field")?.classList.toggle("needs-no-focus", !isPicture && !input.value);
    const source = await decoded(file, stored);
    if (file !== chooser.files?.[0]) return;
    picker.hidden = !source;
    if (!source) return;
    const scale = LONGEST_DRAWN / Math.max(source.width, source.height);
    picture.width = Math.ceil(source.width * scale);
    picture.height = Math.ceil(source.height * scale);
    picture.getContext("2d")?.drawImage(source, 0, 0, picture.width, picture.height);
    show();
  }

  stage.addEventListener("click", ({ clientX, clientY, detail }) => {
    // Enter and the space bar click too, but at no place.
    if (detail === 0) return set(pointIn(input.value));
    const { left, top, width, height } = picture.getBoundingClientRect();
    set([((clientX - left) / width) * 100, ((clientY - top) / height) * 100]);
  });
  stage.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const step = event.shiftKey ? 10 : 1;
    const [x, y] = pointIn(input.value);
    set([x + arrow[0] * step, y + arrow[1] * step]);
  });
  clear.addEventListener("click", () => set());
  input.addEventListener("input", show);
  // The chooser outlives a form that is drawn anew, and so must not collect listeners.
  chooser.onchange = load;
  load();
}

/**
 * Nothing for a file that is no picture, or one that this browser cannot draw.
 * @param {File | undefined} file
 * @param {string} address
 */
async function decoded(file, address) {
  try {
    if (file) return await createImageBitmap(file);
    if (!address) return undefined;
    const image = element("img", { src: address });
    await image.decode();
    return image.width > 0 ? image : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} text
 * @returns {Point}
 */
function pointIn(text) {
  const numbers = (text.match(/[^ %,]+/g) ?? []).map(Number);
  const isPoint = numbers.length === 2 && numbers.every((share) => share >= 0 && share <= 100);
  return isPoint ? /** @type {Point} */ (numbers) : MIDDLE;
}

/**
 * As the server crops: centred on the focus, as far as the edges allow.
 * @param {HTMLCanvasElement} crop
 * @param {HTMLCanvasElement} picture
 * @param {Point} focus
 */
function drawCrop(crop, picture, [x, y]) {
  const scale = Math.max(crop.width / picture.width, crop.height / picture.height);
  const width = picture.width * scale;
  const height = picture.height * scale;
  const left = Math.min(Math.max((width * x) / 100 - crop.width / 2, 0), width - crop.width);
  const top = Math.min(Math.max((height * y) / 100 - crop.height / 2, 0), height - crop.height);
  const context = crop.getContext("2d");
  context?.clearRect(0, 0, crop.width, crop.height);
  context?.drawImage(picture, -left, -top, width, height);
}
