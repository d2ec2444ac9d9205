// The rule builder: shows the options that fit each element, totals the weights, and tells the preview of changes.
const form = document.getElementById("rule-form");
const types = JSON.parse(document.getElementById("domain-types")?.textContent ?? "{}");
const control = (row, name) => row.querySelector(`[name$="-${name}"]`);
const elements = () => [...form.querySelectorAll("[data-row]")].filter((row) => !control(row, "DELETE").checked);
const weights = () => elements().map((row) => control(row, "weight")).filter((weight) => !weight.parentElement.hidden);
const total = () => Number(weights().reduce((sum, weight) => sum + Number(weight.value), 0).toFixed(6));

function showOptions(row) {
  const match = control(row, "match").value;
  const type = types[control(row, "domain").value];
  const byDigits = control(row, "comparer").value === "edit-distance";
  const shown = {
    weight: match !== "prerequisite",
    if_missing: match !== "prerequisite",
    levels: match !== "prerequisite",
    rarity: match !== "prerequisite",
    comparer: match === "similar" && (type === "text" || byDigits),
    tolerance: match === "similar" && type !== "text" && !byDigits,
  };
  for (const name in shown) control(row, name).closest("[data-field]").hidden = !shown[name];
  control(row, "tolerance").placeholder = type === "date" ? "3 days, 1 year" : "5, 10%";
}

function refresh() {
  elements().forEach(showOptions);
  const sum = total();
  const badge = document.getElementById("weights-total");
  badge.className = `badge ${sum === 100 ? "success" : "warning"}`;
  badge.textContent = sum === 100 ? "Weights total 100" : `Weights total ${sum}, not 100`;
  document.getElementById("scale-weights").hidden = sum === 100 || !weights().length;
}

// Whole numbers in the same proportions; the largest takes what rounding leaves over. A blank counts as the average.
function scaleWeights() {
  const typed = weights().map((weight) => Math.max(Number(weight.value), 0));
  const given = typed.filter(Boolean);
  const shares = typed.map((value) => value || given.reduce((a, b) => a + b, 0) / given.length || 1);
  const sum = shares.reduce((a, b) => a + b, 0);
  const scaled = shares.map((share) => Math.max(1, Math.round((100 * share) / sum)));
  scaled[shares.indexOf(Math.max(...shares))] += 100 - scaled.reduce((a, b) => a + b, 0);
  weights().forEach((weight, place) => (weight.value = scaled[place]));
  form.dispatchEvent(new Event("input"));
}

if (form) {
  form.addEventListener("row-added", ({ target: row }) => {
    const used = elements().filter((other) => other !== row).map((other) => control(other, "domain").value);
    const domain = control(row, "domain");
    domain.value = [...domain.options].find((option) => !used.includes(option.value))?.value ?? domain.value;
    if (total() < 100) control(row, "weight").value = Number((100 - total()).toFixed(6));
  });
  form.addEventListener("input", ({ target }) => {
    refresh();
    if (target !== form.elements.name) document.body.dispatchEvent(new Event("rule-changed"));
  });
  document.getElementById("scale-weights").addEventListener("click", scaleWeights);
  refresh();
}
