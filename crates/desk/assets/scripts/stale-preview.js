// The buttons under a preview save what it shows, so it goes as soon as the form above says otherwise.

const form = document.querySelector("form[data-previews]");
const preview = document.querySelector("[data-shown-change]");

if (form && preview) {
  const withdraw = () => {
    const notice = document.createElement("p");
    notice.className = "notice";
    notice.setAttribute("role", "status");
    notice.textContent = "Preview it again before you save.";
    preview.replaceChildren(notice);
  };
  form.addEventListener("input", withdraw, { once: true });
  form.addEventListener("change", withdraw, { once: true });
}
