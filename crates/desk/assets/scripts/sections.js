// On a phone the sections scroll sideways, and the current one is brought into sight.

const current = document.querySelector(".side nav [aria-current]");
if (current instanceof HTMLElement) current.parentElement?.scrollTo({ left: current.offsetLeft - innerWidth / 3 });
