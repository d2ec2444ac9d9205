// Adds and removes the rows of a Django formset, inside an element whose data-rows gives the formset's prefix.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-add-row]")) return;
  const rows = target.closest("[data-rows]");
  const count = rows.querySelector(`[name="${rows.dataset.rows}-TOTAL_FORMS"]`);
  const list = rows.querySelector("[data-row-list]");
  list.insertAdjacentHTML("beforeend", rows.querySelector("template").innerHTML.replaceAll("__prefix__", count.value++));
  const row = list.lastElementChild;
  row.dispatchEvent(new Event("row-added", { bubbles: true }));
  row.dispatchEvent(new Event("input", { bubbles: true }));
  [...row.querySelectorAll("select, input")].find((control) => control.offsetParent)?.focus();
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-row] .remove input")) return;
  target.closest("[data-row]").hidden = true;
  target.closest("[data-rows]").querySelector("[data-add-row]").focus();
});

// A table's first box ticks all of its rows.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.closest("table").querySelectorAll("tbody [type=checkbox]")) box.checked = target.checked;
});
