// Brings each report to life. Text from a model only ever becomes text nodes.

function element(name, classes = "", ...children) {
  const made = document.createElement(name);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

// An element's `data-axis` is the one that clashes.
function showShape(holder, shape) {
  const { text, dims } = shape;
  const axis = Number(holder.dataset.axis ?? NaN);
  holder.classList.toggle("absent", Boolean(shape.isAbsent));
  if (dims?.[axis] === undefined) return holder.replaceChildren(shapeText(shape));
  const before = dims.slice(0, axis).map((dim) => `${dim}, `);
  const after = dims.slice(axis + 1).map((dim) => `, ${dim}`);
  holder.replaceChildren(`${text}[${before.join("")}`, element("mark", "", `${dims[axis]}`), `${after.join("")}]`);
}

function say(holder, [state, text]) {
  holder.dataset.state = state;
  holder.textContent = text;
}

function showCondition(item, evaluation) {
  const { values, isTyped } = evaluation;
  const [state, text] = judgeCondition(item, evaluation);
  const isContrary = state === "fails" && values[item.dataset.main] !== false;
  item.dataset.state = state;
  item.dataset.differs = isTyped && (state === "caution" || isContrary);
  item.querySelector(".state").textContent = text;
}

function showRange(range, { values, unmet, isRefused }) {
  const [min, max] = [values[range.dataset.min], values[range.dataset.max]];
  range.textContent = min === null || max === null || unmet || isRefused ? "" : `${min}..${max}`;
}

// Returns the function that brings the article up to date with its fields.
function activate(article, data) {
  const all = (selector) => [...article.querySelectorAll(selector)];
  const [fields, conditions, ranges] = ["[data-size]", "[data-condition]", "[data-min]"].map(all);
  const [stated, drawn] = [".signature [data-shape]", ".finding [data-shape]"].map(all);
  const table = new TensorTable(article.querySelector(".tensors"), data.tensors);

  function update() {
    const { sizes, faulty } = readSizes(fields);
    const evaluation = new Evaluation(data, sizes, false);
    // A finding is drawn as it would be once the errors before it are mended.
    const mended = drawn.length ? new Evaluation(data, sizes, true) : evaluation;
    for (const holder of stated) showShape(holder, evaluation.shape(holder.dataset.shape));
    for (const holder of drawn) showShape(holder, mended.shape(holder.dataset.shape));
    for (const item of conditions) showCondition(item, evaluation);
    for (const range of ranges) showRange(range, evaluation);
    if (fields.length) {
      say(article.querySelector(".outcome"), judgeSizes(evaluation, faulty, conditions));
      say(article.querySelector(".coverage"), judgeCoverage(evaluation, faulty));
      article.querySelector(".stop").replaceChildren(...describeStop(evaluation));
    }
    table.show(evaluation);
  }

  for (const field of fields) field.addEventListener("input", update);
  return update;
}

const address = new Address();
document.querySelectorAll("article").forEach((article, number) => {
  const source = article.querySelector(':scope > script[type="application/json"]');
  address.addModel(article, number, source ? activate(article, JSON.parse(source.textContent)) : () => {});
});
for (const link of document.querySelectorAll("nav a")) address.addLink(link, link.hash.slice(1));
window.addEventListener("hashchange", () => address.read());
address.read();
