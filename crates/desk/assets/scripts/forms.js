// What forms need beyond HTML: the picker, previews, uploads that keep their file, and a few
// conveniences.

const picker = document.getElementById("picker");
const search = /** @type {HTMLInputElement | null} */ (document.getElementById("picker-search"));
const results = document.getElementById("picker-results");
const outcome = document.getElementById("outcome");
const set = search?.dataset.set ?? "";

/**
 * What the picker is open for. With no type, it offers facts to quote.
 * @type {{type: string, withType: boolean, into: HTMLInputElement | HTMLTextAreaElement} | undefined}
 */
let picking;
/** @type {AbortController | undefined} */
let pending;

/**
 * Fetches a page, and gives up any earlier request.
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function fetchLatest(url, options) {
  pending?.abort();
  pending = new AbortController();
  const response = await fetch(url, { ...options, signal: pending.signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { response, page };
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function fetchFragment(url, options) {
  const { response, page } = await fetchLatest(url, options);
  if (response.redirected) return [new Text("You are signed out. Sign in again in another tab.")];
  if (!response.ok) return [...page.querySelectorAll("[role=alert]")];
  return [...page.body.childNodes];
}

/**
 * @param {HTMLElement} place
 * @param {Promise<Node[]>} loading
 */
async function fill(place, loading) {
  place.ariaBusy = "true";
  try {
    place.replaceChildren(...(await loading));
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    place.textContent = "The server did not answer. Try again.";
  }
  place.ariaBusy = "false";
}

/**
 * @param {string} type One slug, or several with spaces between.
 * @param {boolean} withType Whether the value names the type as well as the key.
 * @param {HTMLInputElement | HTMLTextAreaElement} into
 */
function openPicker(type, withType, into) {
  if (!search) return;
  picking = { type, withType, into };
  search.value = "";
  results?.replaceChildren();
  picker?.showPopover();
  lookUp();
}

function lookUp() {
  if (!results) return;
  const query = new URLSearchParams({ type: picking?.type ?? "", q: search?.value ?? "", set });
  if (picking?.withType) query.set("with_type", "1");
  fill(results, fetchFragment(`/lookup?${query}`));
}

/** @param {string} value */
function choose(value) {
  if (!picking) return;
  const { type, into } = picking;
  picker?.hidePopover();
  if (type) {
    into.value = value;
  } else {
    into.setRangeText(value, into.selectionStart ?? 0, into.selectionEnd ?? 0, "end");
  }
  into.focus();
}

/**
 * @param {HTMLElement} button
 * @param {HTMLTextAreaElement} area
 */
function togglePreview(button, area) {
  const place = document.getElementById(`${area.id}-preview`);
  if (!place) return;
  place.hidden = !place.hidden;
  button.ariaExpanded = String(!place.hidden);
  if (place.hidden) {
    area.oninput = null;
  } else {
    area.oninput = () => drawPreview(place, area.value);
    drawPreview(place, area.value);
  }
}

/**
 * @param {HTMLElement} place
 * @param {string} text
 */
function drawPreview(place, text) {
  const query = new URLSearchParams({ set });
  const body = new URLSearchParams({ text });
  fill(place, fetchFragment(`/preview?${query}`, { method: "POST", body }));
}

/** @param {HTMLElement} button */
async function copySecret(button) {
  const secret = button.closest(".secret")?.querySelector("pre");
  if (!secret) return;
  getSelection()?.selectAllChildren(secret);
  // Over plain HTTP there is no clipboard, and the selection has to do.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(secret.textContent ?? "");
  button.replaceChildren("Copied");
}

/**
 * Says whether the form's file is small enough to send, and warns if it is not.
 * @param {HTMLFormElement} form
 */
function checkFileSize(form) {
  const input = form.querySelector("[data-megabytes]");
  if (!(input instanceof HTMLInputElement)) return true;
  const limit = Number(input.dataset.megabytes);
  const megabytes = Math.ceil((input.files?.[0]?.size ?? 0) / 2 ** 20);
  if (megabytes <= limit) {
    input.setCustomValidity("");
    return true;
  }
  // The answer about an earlier file must not take the warning's place.
  pending?.abort();
  const warning = document.createElement("p");
  warning.className = "notice bad";
  warning.role = "alert";
  warning.textContent = `This file holds ${megabytes} MB. Choose one of up to ${limit} MB.`;
  input.setCustomValidity(warning.textContent);
  outcome?.replaceChildren(warning);
  outcome?.removeAttribute("aria-busy");
  return false;
}

/**
 * A page that is loaded anew has lost its file, so the form stays and only the outcome is replaced.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function upload(form, submitter) {
  if (!outcome || !checkFileSize(form)) return;
  const body = new FormData(form, submitter);
  const isSaving = Boolean(body.get("then"));
  disableButtons(form, isSaving);
  await fill(outcome, fetchOutcome(body));
  disableButtons(form, false);
  outcome.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
}

/** @param {FormData} body */
async function fetchOutcome(body) {
  const { response, page } = await fetchLatest(location.href, { method: "POST", body });
  if (response.redirected) location.assign(response.url);
  return [...page.querySelectorAll("[role=alert], #outcome > *")];
}

/**
 * @param {HTMLFormElement} form
 * @param {boolean} isDisabled
 */
function disableButtons(form, isDisabled) {
  for (const button of form.querySelectorAll(".bar button")) {
    button.toggleAttribute("disabled", isDisabled);
  }
}

/**
 * Has the server draw the form again, with the inputs that go with a new choice.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} choice
 */
function redraw(form, choice) {
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("[value=refresh]"));
  button.formAction = `#${choice.id}`;
  form.requestSubmit(button);
}

/** @param {string | undefined} id */
function textInput(id) {
  return /** @type {HTMLTextAreaElement} */ (document.getElementById(id ?? ""));
}

/** @param {MouseEvent} event */
function onClick(event) {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  if (!button) return;
  const { pick, withType, into, value, preview, copy } = button.dataset;
  if (pick !== undefined) {
    openPicker(pick, withType !== undefined, textInput(into));
  } else if (value !== undefined) {
    choose(value);
  } else if (preview !== undefined) {
    togglePreview(button, textInput(preview));
  } else if (copy !== undefined) {
    copySecret(button);
  }
}

/** @param {Event} event */
function onChange(event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const { form, dataset } = input;
  if (!form) return;
  if (dataset.megabytes) {
    outcome?.replaceChildren();
    checkFileSize(form);
  }
  if ("refresh" in dataset) {
    redraw(form, input);
  } else if ("looks" in dataset && form.checkValidity()) {
    // Another file or type has other columns and fields.
    if (!outcome?.contains(input)) outcome?.replaceChildren();
    upload(form, form.querySelector("[data-look]"));
  }
}

/** @param {SubmitEvent} event */
function onSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if ("keepsFile" in form.dataset) {
    event.preventDefault();
    upload(form, event.submitter);
  } else if (event.submitter?.getAttribute("name") === "then") {
    // Otherwise the page would open at the list that was last changed, and not at its faults.
    form.setAttribute("action", location.pathname + location.search);
  }
}

search?.addEventListener("input", lookUp);
document.addEventListener("click", onClick);
document.addEventListener("change", onChange);
document.addEventListener("submit", onSubmit);
