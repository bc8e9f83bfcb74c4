// What forms need beyond HTML: the picker, previews, uploads that keep their file, and a few conveniences.

const picker = document.getElementById("picker");
const search = /** @type {HTMLInputElement | null} */ (document.getElementById("picker-search"));
const results = document.getElementById("picker-results");
const set = search?.dataset.set ?? "";

/** @type {{type: string, into: HTMLInputElement | HTMLTextAreaElement} | undefined} */
let picking;
/** @type {AbortController | undefined} */
let pending;

/** Only the latest request counts. @param {string} url @param {RequestInit} [options] */
async function latest(url, options) {
  pending?.abort();
  pending = new AbortController();
  const response = await fetch(url, { ...options, signal: pending.signal });
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/** @param {HTMLElement} place @param {() => Promise<Iterable<Node>>} load */
async function fill(place, load) {
  place.ariaBusy = "true";
  try {
    place.replaceChildren(...(await load()));
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    place.textContent = "The server did not answer. Try again.";
  }
  place.ariaBusy = "false";
}

/** @param {string} url @param {RequestInit} [options] */
async function fragment(url, options) {
  const { response, page } = await latest(url, options);
  if (response.redirected) return [new Text("You are signed out. Sign in again in another tab.")];
  return [...(response.ok ? page.body.childNodes : page.querySelectorAll("[role=alert]"))];
}

function lookUp() {
  const query = new URLSearchParams({ type: picking?.type ?? "", q: search?.value ?? "", set });
  if (results) fill(results, () => fragment(`/lookup?${query}`));
}

/** @param {string} value */
function choose(value) {
  if (!picking) return;
  const { type, into } = picking;
  picker?.hidePopover();
  if (type) into.value = value;
  else into.setRangeText(value, into.selectionStart ?? 0, into.selectionEnd ?? 0, "end");
  into.focus();
}

/** @param {HTMLElement} button @param {HTMLTextAreaElement} area */
function togglePreview(button, area) {
  const place = document.getElementById(`${area.id}-preview`);
  if (!place) return;
  const body = () => new URLSearchParams({ text: area.value });
  const draw = () =>
    fill(place, () => fragment(`/preview?${new URLSearchParams({ set })}`, { method: "POST", body: body() }));
  place.hidden = !place.hidden;
  button.ariaExpanded = String(!place.hidden);
  area.oninput = place.hidden ? null : draw;
  if (!place.hidden) draw();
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
  const outcome = document.getElementById("outcome");
  outcome?.replaceChildren(warning);
  outcome?.removeAttribute("aria-busy");
  return false;
}

/**
 * A page that is loaded anew has lost its file, so the form stays and only the outcome is replaced.
 * @param {HTMLFormElement} form @param {HTMLElement | null} submitter
 */
function upload(form, submitter) {
  const outcome = document.getElementById("outcome");
  if (!outcome || !checkFileSize(form)) return;
  const body = new FormData(form, submitter);
  const buttons = /** @type {NodeListOf<HTMLButtonElement>} */ (form.querySelectorAll(".bar button"));
  for (const button of buttons) button.disabled = Boolean(body.get("then"));
  fill(outcome, async () => {
    const { response, page } = await latest(location.href, { method: "POST", body });
    if (response.redirected) location.assign(response.url);
    return [...page.querySelectorAll("[role=alert], #outcome > *")];
  }).then(() => {
    for (const button of buttons) button.disabled = false;
    outcome.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  });
}

search?.addEventListener("input", lookUp);

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  if (!button) return;
  const { pick, into, value, preview, copy } = button.dataset;
  const input = /** @type {HTMLTextAreaElement} */ (document.getElementById(into ?? preview ?? ""));
  if (pick !== undefined && search) {
    picking = { type: pick, into: input };
    search.value = "";
    results?.replaceChildren();
    picker?.showPopover();
    lookUp();
  } else if (value !== undefined) {
    choose(value);
  } else if (preview !== undefined) {
    togglePreview(button, input);
  } else if (copy !== undefined) {
    const secret = button.closest(".secret")?.querySelector("pre");
    if (secret) getSelection()?.selectAllChildren(secret);
    navigator.clipboard?.writeText(secret?.textContent ?? "").then(() => button.replaceChildren("Copied"));
  }
});

document.addEventListener("change", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const { form, dataset } = input;
  if (!form) return;
  if (dataset.megabytes) {
    document.getElementById("outcome")?.replaceChildren();
    checkFileSize(form);
  }
  if ("refresh" in dataset) {
    const refresh = /** @type {HTMLButtonElement} */ (form.querySelector("[value=refresh]"));
    refresh.formAction = `#${input.id}`;
    form.requestSubmit(refresh);
  } else if ("looks" in dataset && form.checkValidity()) {
    // Another file or type has other columns and fields.
    if (!input.closest("#outcome")) document.getElementById("outcome")?.replaceChildren();
    upload(form, form.querySelector("[data-look]"));
  }
});

document.addEventListener("submit", (event) => {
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
});

for (const time of document.querySelectorAll("time")) {
  time.title = time.textContent ?? "";
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
