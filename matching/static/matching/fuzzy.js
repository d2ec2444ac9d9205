// The set-up form is replaced whenever a table or a column is chosen. Its folds stay as the user left them.
let folds = [];
document.addEventListener("htmx:beforeSwap", () => {
  folds = [...document.querySelectorAll(".folds > details")].map(({ id, open }) => ({ id, open }));
});
document.addEventListener("htmx:afterSwap", () => {
  for (const { id, open } of folds) document.getElementById(id)?.toggleAttribute("open", open);
});

// The slider, its number and its histogram move together. Letting go asks the server for the rest.
const form = document.getElementById("threshold");
if (form) {
  const [number, slider] = ["number", "range"].map((type) => form.querySelector(`[type=${type}]`));
  const [histogram, line] = [".histogram", ".threshold"].map((name) => form.querySelector(name));
  const show = () => {
    line.style.left = `${100 * number.value}%`;
    line.firstElementChild.textContent = number.value;
    for (const bar of histogram.querySelectorAll("[data-from]")) {
      bar.classList.toggle("passes", Number(bar.dataset.from) >= number.value);
    }
  };
  form.addEventListener("input", ({ target }) => {
    (target === slider ? number : slider).value = target.value;
    if (number.validity.valid) show();
  });
  histogram.addEventListener("click", ({ clientX }) => {
    if (slider.disabled) return;
    const { left, width } = histogram.getBoundingClientRect();
    slider.value = (clientX - left) / width;
    for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
  });
}

// A typed canonical value keeps its Save button in sight until it is saved.
document.addEventListener("input", ({ target }) => target.closest(".canonical")?.classList.add("edited"));
