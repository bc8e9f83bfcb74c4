// The media library's two ways to upload many files, its button and a drop, and its filter by kind.

import { withSet } from "./requests.js";
import { chooseFiles, uploadFiles } from "./upload.js";

/** @param {File[]} files */
async function upload(files) {
  const arrived = await uploadFiles(files);
  // Without the search and the filters, which might hide what is new.
  if (arrived.length > 0) location.assign(withSet("/files", { done: "drafted" }));
}

/** @param {DragEvent} event */
function onDragOver(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", !document.querySelector("dialog[open]"));
}

/** @param {DragEvent} event */
function onDrop(event) {
  document.body.classList.remove("dropping");
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0) return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) upload(files);
}

const button = document.querySelector("[data-upload-files]");
if (button) {
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    upload(await chooseFiles(""));
  });
  document.addEventListener("dragover", onDragOver);
  document.addEventListener("drop", onDrop);
  document.addEventListener("dragleave", ({ relatedTarget }) => {
    if (!relatedTarget) document.body.classList.remove("dropping");
  });
  // One of the library's own pictures would be dropped as a new file.
  document.querySelector(".library")?.addEventListener("dragstart", (event) => event.preventDefault());
  const kind = /** @type {HTMLSelectElement | null} */ (document.querySelector("select[name=kind]"));
  kind?.addEventListener("change", () => kind.form?.requestSubmit());
}
