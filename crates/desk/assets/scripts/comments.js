// Opens a comment's form beside what it is about, and keeps what is typed until it is posted.

const template = /** @type {HTMLTemplateElement | null} */ (document.getElementById("comment-form"));
const storageKey = `unsent comments ${location.pathname}`;

/**
 * By what each is about, for the tab and across the set's pages. Each wording has an id, and stays
 * until a page names that as posted.
 * @type {Record<string, { text: string, id: string }>}
 */
const unsent = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
/** @type {Map<string, HTMLFormElement>} */
const openForms = new Map();

function keep() {
  sessionStorage.setItem(storageKey, JSON.stringify(unsent));
}

/**
 * Gives what to take out of the page when the form closes.
 * @param {HTMLFormElement} form
 * @param {Element} place
 */
function insert(form, place) {
  if (!(place instanceof HTMLTableRowElement)) {
    place.append(form);
    return form;
  }
  const row = document.createElement("tr");
  row.className = "under-row";
  const cell = row.insertCell();
  cell.className = "wide";
  cell.colSpan = place.cells.length;
  cell.append(form);
  place.after(row);
  return row;
}

/**
 * Keeps what is typed into the form.
 * @param {HTMLFormElement} form
 * @param {string} about
 * @param {Element} holder What goes when the comment is given up
 */
function follow(form, about, holder) {
  const box = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
  const remember = () => {
    unsent[about] = { text: box.value, id: Math.random().toString(36).slice(2) };
    if (!box.value.trim()) delete unsent[about];
    keep();
  };
  box.value ||= unsent[about]?.text ?? "";
  remember();
  openForms.set(about, form);
  box.addEventListener("input", remember);
  form.addEventListener("formdata", (event) => event.formData.set("sending", unsent[about]?.id ?? ""));
  form.addEventListener("reset", () => {
    delete unsent[about];
    keep();
    openForms.delete(about);
    holder.remove();
    linkFor(about)?.focus();
  });
}

/** @param {string} about */
function linkFor(about) {
  return /** @type {HTMLElement | null} */ (document.querySelector(`[data-comment="${CSS.escape(about)}"]`));
}

/** @param {URLSearchParams} about */
function captionFor(about) {
  const caption = document.createElement("p");
  caption.className = "quiet";
  const subject = `${about.get("item") ?? "the set"} ${about.get("path") ?? ""}`;
  caption.textContent = about.has("reply_to") ? "A reply, not posted yet" : `Not posted yet, on ${subject}`;
  return caption;
}

/**
 * With no link, what it is about is on another page or gone, and it stands in the conversation.
 * @param {string} about
 * @param {Element | null} link
 */
function openForm(about, link) {
  const place = link?.closest("[data-comments-place]") ?? template?.parentElement;
  const form = template?.content.firstElementChild?.cloneNode(true);
  if (openForms.has(about) || !place || !(form instanceof HTMLFormElement)) return;
  const parts = new URLSearchParams(about);
  for (const [name, value] of parts) {
    form.querySelector(`input[name=${name}]`)?.setAttribute("value", value);
  }
  if (!link) form.prepend(captionFor(parts));
  follow(form, about, insert(form, place));
  for (let outer = form.closest("details"); outer; outer = outer.parentElement?.closest("details") ?? null) {
    outer.open = true;
  }
}

/** @param {MouseEvent} event */
function onClick(event) {
  const link = /** @type {Element} */ (event.target).closest("[data-comment]");
  if (!(link instanceof HTMLElement)) return;
  event.preventDefault();
  const about = link.dataset.comment ?? "";
  openForm(about, link);
  openForms.get(about)?.querySelector("textarea")?.focus();
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  const form = target.closest(".comment-form");
  if (!form) return;
  event.preventDefault();
  const button = target instanceof HTMLButtonElement ? target : form.querySelector("button");
  button?.click();
}

/**
 * Sending a set back, or rejecting it, posts whatever is still being written, on any of its pages.
 * @param {HTMLFormElement} form
 */
function sendAlong(form) {
  const warning = document.createElement("p");
  warning.className = "quiet";
  form.querySelector(".row.end")?.before(warning);
  form.closest("[popover]")?.addEventListener("beforetoggle", () => {
    const count = Object.keys(unsent).length;
    warning.hidden = count === 0;
    warning.textContent = `This also posts what you are still writing: ${count} ${count === 1 ? "comment" : "comments"}.`;
  });

  let isWanted = false;
  form.addEventListener("submit", (event) => {
    isWanted = event.submitter?.getAttribute("value") === form.dataset.sendsComments;
  });
  form.addEventListener("formdata", (event) => {
    if (!isWanted) return;
    for (const [about, comment] of Object.entries(unsent)) {
      event.formData.set(`unsent ${about}`, comment.text);
    }
    const ids = Object.values(unsent).map((comment) => comment.id);
    event.formData.set("sending", ids.join("."));
  });
}

function restore() {
  const posted = template?.parentElement?.dataset.commentsPosted?.split(".") ?? [];
  for (const [about, comment] of Object.entries(unsent)) {
    if (posted.includes(comment.id)) delete unsent[about];
  }
  keep();
  const drawnByServer = document.querySelector("#compose form");
  if (drawnByServer instanceof HTMLFormElement) {
    follow(drawnByServer, drawnByServer.dataset.about ?? "", drawnByServer.parentElement ?? drawnByServer);
  }
  for (const about of Object.keys(unsent)) {
    openForm(about, linkFor(about));
  }
}

if (template) {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKeyDown);
  for (const form of document.querySelectorAll("form[data-sends-comments]")) {
    sendAlong(/** @type {HTMLFormElement} */ (form));
  }
  restore();
}
