// Working through clusters from the keyboard. Each key presses the control that carries it as data-key.
const clusters = () => [...document.querySelectorAll(".cluster")];
const currentCluster = () => document.querySelector(".cluster.current");
const currentRow = () => document.querySelector(".cluster.current tr.current");
let waiting = false;

function choose(cluster, row, scroll = true) {
  document.querySelectorAll(".cluster.current, .cluster tr.current").forEach((each) => each.classList.remove("current"));
  if (!cluster) return;
  // The second row is the first that can be wrong.
  row ??= cluster.querySelector("tr[data-row]:not(.pivot)") ?? cluster.querySelector("tr[data-row]");
  cluster.classList.add("current");
  row?.classList.add("current");
  if (!scroll) return;
  if (!cluster.contains(document.activeElement)) cluster.focus({ preventScroll: true });
  (cluster.offsetHeight < innerHeight - 100 ? cluster : row)?.scrollIntoView({ block: "nearest" });
}

function moveCluster(step) {
  const next = clusters()[clusters().indexOf(currentCluster()) + step];
  if (next) choose(next);
  else document.querySelector(`.pager [rel=${step > 0 ? "next" : "prev"}]`)?.click();
}

function moveRow(step) {
  const rows = [...document.querySelectorAll(".cluster tr[data-row]")];
  const next = rows[rows.indexOf(currentRow()) + step];
  if (next) choose(next.closest(".cluster"), next);
}

function press(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const control =
    currentRow()?.querySelector(selector) ??
    currentCluster()?.querySelector(`${selector}:not(tr *)`) ??
    document.querySelector(`${selector}:not(.cluster *)`);
  if (control?.type === "search") control.select();
  else control?.click();
  return Boolean(control);
}

const moves = { j: () => moveCluster(1), k: () => moveCluster(-1), ArrowDown: () => moveRow(1), ArrowUp: () => moveRow(-1) };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    if (!event.target.matches("[role=search] *")) currentCluster()?.querySelector(".panel")?.replaceChildren();
    return currentCluster()?.focus({ preventScroll: true });
  }
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) return;
  if (moves[event.key] && currentCluster()) moves[event.key]();
  // A held or hasty key must not decide on a cluster that nobody has seen, nor one meant for a search box on its way.
  else if (event.repeat || waiting || !press(event.key.toLowerCase())) return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const cluster = target.closest(".cluster");
  if (cluster) choose(cluster, target.closest("tr[data-row]") ?? (cluster === currentCluster() ? currentRow() : null), false);
  if (target.matches("[data-close]")) target.closest(".panel").replaceChildren();
});

// After a decision the server names the cluster to stay on; failing that, the reviewer moves on to the next.
let following = null;
let place = 0;
document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (!detail.target.closest("#review")) return;
  waiting = true;
  const decided = detail.elt.closest(".cluster") ?? currentCluster();
  place = Math.max(clusters().indexOf(decided), 0);
  following = clusters()[place + 1]?.id;
});
// The hidden request that gets the server ready runs beside the others.
document.addEventListener("htmx:afterRequest", ({ detail }) => (waiting &&= detail.target.hidden));
document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target.id !== "review") return detail.target.closest(".panel")?.scrollIntoView({ block: "nearest" });
  const stay = document.querySelector(".cluster[data-stay]");
  choose(stay ?? document.getElementById(following) ?? clusters()[place] ?? clusters().at(-1));
});

choose(clusters()[0], null, false);
