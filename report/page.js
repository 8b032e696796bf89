// Brings a report to life. Text from a model is only ever assigned to textContent.
// This file is ASCII, so that its digest holds in any encoding. formulas.py describes the data.
"use strict";

const ROW_HEIGHT = 28;
const ROWS_DRAWN = 40;

function floorDivide(a, b) {
  if (b === 0n) return 0n;
  const quotient = a / b;
  return a % b !== 0n && a < 0n !== b < 0n ? quotient - 1n : quotient;
}

function floorSqrt(a) {
  if (a <= 0n) return 0n;
  let root = a;
  while (root * root > a) root = (root + a / root) / 2n;
  return root;
}

const OPERATIONS = {
  "+": (xs) => xs.reduce((a, b) => a + b),
  "*": (xs) => xs.reduce((a, b) => a * b),
  "//": ([a, b]) => floorDivide(a, b),
  sqrt: ([a]) => floorSqrt(a),
  min: (xs) => xs.reduce((a, b) => (b < a ? b : a)),
  max: (xs) => xs.reduce((a, b) => (b > a ? b : a)),
  ">= 0": ([x]) => x >= 0n,
  "== 0": ([x]) => x === 0n,
  "!= 0": ([x]) => x !== 0n,
  and: () => true,
  or: () => false,
};

// Each term's value: a BigInt, a boolean, or null while it rests on a size that is not given.
function evaluateAll(terms, sizes) {
  const values = [];
  const evaluate = ([kind, ...rest]) => {
    if (kind === "int") return BigInt(rest[0]);
    if (kind === "size") return sizes.get(rest[0]) ?? null;
    if (kind === "unknown") return null;
    const operands = rest.map((position) => values[position]);
    if (kind === "if") return operands[0] === null ? null : operands[operands[0] ? 1 : 2];
    if (kind === "and" && operands.includes(false)) return false;
    if (kind === "or" && operands.includes(true)) return true;
    return operands.includes(null) ? null : OPERATIONS[kind](operands);
  };
  for (const term of terms) values.push(evaluate(term));
  return values;
}

function typeText([start, dims], values) {
  return dims ? `${start}[${dims.map(([term, text]) => values[term] ?? text).join(", ")}]` : start;
}

function readSizes(fields) {
  const sizes = new Map();
  for (const field of fields) {
    const text = field.value.replace(/[\s_]/g, "");
    const isSize = /^\d{1,19}$/.test(text);
    field.setAttribute("aria-invalid", String(text !== "" && !isSize));
    if (isSize) sizes.set(field.dataset.size, BigInt(text));
  }
  return sizes;
}

// What can be said of the typed sizes: a style and a sentence.
function judge(data, fields, truths, values) {
  const broken = truths.filter((truth) => truth === false).length;
  const unmet = data.assumptions.find(([term]) => values[term] === false);
  if (fields.some((field) => field.getAttribute("aria-invalid") === "true")) {
    return ["fails", "A size is a whole number of at least 0."];
  }
  if (fields.every((field) => field.value.trim() === "")) return ["", "Type sizes to see the shapes that they give."];
  if (unmet) return ["", `Not checked: the report assumes ${unmet[1]}.`];
  if (broken) return ["fails", `Fails at these sizes: ${broken} of ${truths.length} conditions not met.`];
  if (data.verdict === "invalid") return ["fails", "The errors below still stand."];
  if (truths.includes(null)) return ["", "Give more sizes to settle the remaining conditions."];
  if (data.verdict === "undecided") return ["", "No known condition fails, but the verdict is undecided."];
  return ["holds", data.hasContract ? "Works, if these sizes are within the contract." : "Works at these sizes."];
}

// Only the rows in view exist as elements, so the number of tensors hardly matters.
class TensorTable {
  constructor(card, tensors) {
    this.tensors = tensors;
    this.labels = tensors.map(([name, , source, node]) => `${name}\n${source}\n${node}`.toLowerCase());
    this.search = card.querySelector("input");
    this.count = card.querySelector(".count");
    this.viewport = card.querySelector(".viewport");
    this.rows = card.querySelector(".rows");
    this.search.addEventListener("input", () => {
      this.viewport.scrollTop = 0;
      this.filter();
    });
    this.viewport.addEventListener("scroll", () => this.draw());
  }

  show(types) {
    this.types = types;
    this.filter();
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const types = this.types.map((text) => text.toLowerCase().replaceAll(" ", ""));
    this.matches = this.tensors.filter(([, type], position) =>
      words.every((word) => this.labels[position].includes(word) || types[type].includes(word)),
    );
    const total = this.tensors.length.toLocaleString("en");
    this.count.textContent = words.length ? `${this.matches.length.toLocaleString("en")} of ${total}` : total;
    this.rows.style.height = `${this.matches.length * ROW_HEIGHT}px`;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.viewport.scrollTop / ROW_HEIGHT) - ROWS_DRAWN / 4);
    const visible = this.matches.slice(first, first + ROWS_DRAWN);
    this.rows.replaceChildren(...visible.map((tensor, offset) => this.row(tensor, first + offset)));
  }

  row([name, type, source, node], position) {
    const row = document.createElement("div");
    row.className = "row";
    row.setAttribute("role", "row");
    row.style.top = `${position * ROW_HEIGHT}px`;
    for (const text of [name, this.types[type], source, node]) {
      const cell = row.appendChild(document.createElement("span"));
      cell.setAttribute("role", "cell");
      cell.appendChild(document.createElement("bdi")).textContent = cell.title = text;
    }
    return row;
  }
}

function activate(article, data) {
  const fields = [...article.querySelectorAll("[data-size]")];
  const conditions = [...article.querySelectorAll("[data-condition]")];
  const shapes = [...article.querySelectorAll("[data-type]")];
  const outcome = article.querySelector(".outcome");
  const table = new TensorTable(article.querySelector(".tensors"), data.tensors);

  function update() {
    const values = evaluateAll(data.terms, readSizes(fields));
    const types = data.types.map((type) => typeText(type, values));
    for (const shape of shapes) {
      const text = types[shape.dataset.type];
      const limit = Number(shape.dataset.limit ?? Infinity);
      shape.textContent = text.length > limit ? `${text.slice(0, limit - 1)}\u2026` : text;
    }
    const truths = conditions.map((condition) => values[condition.dataset.condition]);
    conditions.forEach((condition, position) => {
      condition.dataset.state = { true: "holds", false: "fails", null: "open" }[truths[position]];
    });
    if (outcome) [outcome.dataset.state, outcome.textContent] = judge(data, fields, truths, values);
    table.show(types);
  }

  for (const field of fields) field.addEventListener("input", update);
  update();
}

for (const source of document.querySelectorAll('article > script[type="application/json"]')) {
  activate(source.parentElement, JSON.parse(source.textContent));
}
