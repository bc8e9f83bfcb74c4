// Moving a row by its handle: with a pointer, or with the arrow keys.

import { announceMove, move } from "./rows.js";

/** So near to the window's edge, the page scrolls. */
const EDGE_PIXELS = 90;
const SCROLL_PIXELS = 12;

/** @param {Event} event */
function grasped(event) {
  const row = /** @type {Element} */ (event.target).closest(".handle")?.parentElement;
  const list = row?.closest("[data-list]");
  return row && list ? { row, list } : undefined;
}

/** @param {Element | null} element */
function middleOf(element) {
  const box = element?.getBoundingClientRect();
  return box ? box.top + box.height / 2 : Number.NaN;
}

/**
 * @param {Element} row
 * @param {number} y
 */
function follow(row, y) {
  while (y < middleOf(row.previousElementSibling)) move(row, -1);
  while (y > middleOf(row.nextElementSibling)) move(row, 1);
}

document.addEventListener("pointerdown", (event) => {
  const held = grasped(event);
  if (!held || event.button !== 0) return;
  const { row, list } = held;
  const successor = row.nextElementSibling;
  const dragging = new AbortController();
  const { signal } = dragging;
  let y = event.clientY;

  const scrollAtEdges = () => {
    if (signal.aborted) return;
    const step = y < EDGE_PIXELS ? -1 : Number(y > innerHeight - EDGE_PIXELS);
    if (step !== 0 && y !== event.clientY) {
      (row.closest("dialog") ?? window).scrollBy(0, step * SCROLL_PIXELS);
      follow(row, y);
    }
    requestAnimationFrame(scrollAtEdges);
  };
  const drag = (/** @type {PointerEvent} */ moved) => {
    y = moved.clientY;
    follow(row, y);
  };
  const drop = () => {
    dragging.abort();
    row.classList.remove("dragged");
    if (row.nextElementSibling !== successor) announceMove(row, list);
  };
  row.classList.add("dragged");
  addEventListener("pointermove", drag, { signal });
  addEventListener("pointerup", drop, { signal });
  addEventListener("pointercancel", drop, { signal });
  scrollAtEdges();
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const held = grasped(event);
  if (!step || !held) return;
  event.preventDefault();
  move(held.row, step);
  announceMove(held.row, held.list);
  /** @type {Element} */ (event.target).scrollIntoView({ block: "nearest" });
});
