// htmx leaves the page as it was when a request fails, which would pass for an up-to-date answer.
for (const [event, failed] of [["htmx:sendError", true], ["htmx:responseError", true], ["htmx:beforeSwap", false]]) {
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
