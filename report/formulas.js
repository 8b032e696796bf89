// Works out the terms and shapes of formulas.py and shapes.py at some sizes.
// The scripts are joined into one. They are ASCII, so that its digest holds in any encoding.
"use strict";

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
// With `passesErrors`, a run is taken to go on after an error, as inference does.
function evaluateAll(terms, sizes, passesErrors) {
  const values = [];
  const evaluate = ([kind, ...rest]) => {
    if (kind === "int") return BigInt(rest[0]);
    if (kind === "size") return sizes.get(rest[0]) ?? null;
    if (kind === "unknown") return null;
    if (kind === "past error") return passesErrors;
    const operands = rest.map((position) => values[position]);
    if (kind === "if") return operands[0] === null ? null : operands[operands[0] ? 1 : 2];
    if (kind === "and" && operands.includes(false)) return false;
    if (kind === "or" && operands.includes(true)) return true;
    return operands.includes(null) ? null : OPERATIONS[kind](operands);
  };
  for (const term of terms) values.push(evaluate(term));
  return values;
}

// A shape is shown as a `text`, or if it has `dims`, as that text and then the dims.
const NOT_COMPUTED = { text: "not computed", isAbsent: true };
const NOT_KNOWN = { text: "not known", isAbsent: true };

function shapeText({ text, dims }) {
  return dims ? `${text}[${dims.join(", ")}]` : text;
}

// All that follows from one choice of sizes.
class Evaluation {
  constructor(data, sizes, passesErrors) {
    this.data = data;
    this.isTyped = sizes.size > 0;
    this.values = evaluateAll(data.terms, sizes, passesErrors || !this.isTyped);
    this.unmet = data.assumptions.find(([term]) => this.values[term] === false)?.[1];
    this.isRefused = this.values[data.finishes] === false;
    this.shapes = new Map();
  }

  shape(position) {
    if (!this.shapes.has(position)) this.shapes.set(position, this.workOut(this.data.shapes[position]));
    return this.shapes.get(position);
  }

  workOut([printed, inferred, gate, isGiven]) {
    if (!this.isTyped) return this.type(printed);
    if (this.unmet) return isGiven ? this.type(inferred) : NOT_KNOWN;
    if (this.values[gate] === false) return NOT_COMPUTED;
    // The printed form is shorter, but is true only of a run that gets to its end.
    const exact = this.type(inferred);
    const shape = this.isRefused || exact.isSettled ? exact : this.type(printed);
    // A size below 0 shows that a requirement fails, whatever the sizes that are not yet typed.
    return shape.dims?.some((dim) => typeof dim === "bigint" && dim < 0n) ? NOT_COMPUTED : shape;
  }

  type(position) {
    const { text, dims, test, cases } = this.data.types[position];
    if (cases) return this.type(cases[[true, false, null].indexOf(this.values[test])]);
    if (!dims) return { text, isSettled: text.endsWith("[]") };
    const sizes = dims.map(([term, formula]) => this.values[term] ?? formula);
    return { text, dims: sizes, isSettled: sizes.every((size) => typeof size === "bigint") };
  }
}
