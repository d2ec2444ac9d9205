// htmx leaves the page as it was when a request fails, which would pass for an up-to-date answer.
for (const [event, failed] of [
  ["htmx:sendError", true],
  ["htmx:responseError", true],
  ["htmx:beforeSwap", false],
]) {
  document.addEventListener(event, () => document.getElementById("request-failed")?.toggleAttribute("hidden", !failed));
}

// A control marked data-submit sends its form as soon as it changes.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// An open menu closes on a click elsewhere, or on Escape.
const openMenus = () => document.querySelectorAll("details.menu[open]");
document.addEventListener("click", ({ target }) => openMenus().forEach((menu) => (menu.open = menu.contains(target))));
document.addEventListener("keydown", ({ key }) => openMenus().forEach((menu) => (menu.open = key !== "Escape")));

// A form that is on its way shows it, and a second click does not send it again.
const BUSY_MILLISECONDS = 5000;
const busyButtons = (within) => within.querySelectorAll("button[aria-busy]");
const release = () => busyButtons(document).forEach((button) => button.removeAttribute("aria-busy"));
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !submitter || form.method !== "post") return;
  if (busyButtons(form).length) return event.preventDefault();
  submitter.setAttribute("aria-busy", "true");
  // A download leaves the page as it is, and sends no event. An upload takes as long as it takes.
  if (form.enctype !== "multipart/form-data") setTimeout(release, BUSY_MILLISECONDS);
});
for (const event of ["pageshow", "change"]) window.addEventListener(event, release);
