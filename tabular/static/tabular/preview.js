// Column breaks for fixed-width text. The widths field holds the truth, and is the way in from the keyboard.
function drawRuler(lines) {
  const field = document.getElementById(lines.dataset.widths);
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  for (const line of lines.children) {
    line.replaceChildren(...Array.from(line.textContent, (textContent) => element("span", { textContent })));
  }

  let end = 0;
  const breaks = new Set((field.value.match(/\d+/g) ?? []).map((width) => (end += Number(width))));
  const longest = Math.max(...Array.from(lines.children, (line) => line.children.length));
  const addMark = (className) => lines.appendChild(element("li", { className, role: "presentation" }));
  for (const at of breaks) if (at <= longest) addMark("column-break").style.setProperty("--at", at);
  if (field.disabled || !longest) return;

  const hover = addMark("column-break hover");
  const position = ({ clientX }) => {
    const characterWidth = lines.querySelector("span").getBoundingClientRect().width;
    return Math.max(1, Math.min(longest, Math.round((clientX - lines.getBoundingClientRect().left) / characterWidth)));
  };
  lines.classList.add("editable");
  lines.addEventListener("pointermove", (event) => {
    hover.style.setProperty("--at", position(event));
    hover.classList.toggle("removes", breaks.has(position(event)));
  });
  lines.addEventListener("click", (event) => {
    if (!breaks.delete(position(event))) breaks.add(position(event));
    const ends = [...breaks].sort((a, b) => a - b);
    field.value = ends.map((at, index) => at - (ends[index - 1] ?? 0)).join(", ");
    field.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

htmx.onLoad((content) => content.querySelectorAll("[data-widths]").forEach(drawRuler));

// A long line stays scrolled to where the user was working.
let scrolled = 0;
document.addEventListener("htmx:beforeSwap", () => (scrolled = document.querySelector(".lines")?.scrollLeft ?? 0));
document.addEventListener("htmx:afterSettle", () => document.querySelector(".lines")?.scrollTo(scrolled, 0));

// Enter in a field shows its effect, instead of pressing the button that leaves the page.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("#reading input")) return;
  event.preventDefault();
  event.target.blur();
});
