// What can be said of the typed sizes. Each answer is a state, which gives its colour, and a sentence.

function readSizes(fields) {
  const sizes = new Map();
  const faulty = [];
  for (const field of fields) {
    const text = field.value.trim();
    const isSize = /^\d+(_\d+)*$/.test(text);
    const isFaulty = text !== "" && !isSize;
    field.setAttribute("aria-invalid", String(isFaulty));
    if (isSize) sizes.set(field.dataset.size, BigInt(text.replaceAll("_", "")));
    if (isFaulty) faulty.push(field);
  }
  return { sizes, faulty };
}

// The page prints a condition's main case, so a tick is for that. The exact condition decides whether it fails.
function judgeCondition(item, { values, unmet, isTyped }) {
  const [exact, main] = [values[item.dataset.condition], values[item.dataset.main]];
  if (unmet || !isTyped) return ["open", ""];
  if (exact === false) return ["fails", "not met"];
  if (exact && main) return ["holds", "met"];
  if (exact) return ["caution", "not met, but a special case holds, as when a size of 1 broadcasts"];
  return main === false ? ["caution", "not met, unless the other sizes make a special case"] : ["open", ""];
}

function judgeSizes(evaluation, faulty, conditions) {
  const { data, values } = evaluation;
  if (faulty.length) {
    const { dataset, value } = faulty[0];
    return ["fails", `${dataset.size} must be one whole number of at least 0, and "${value.trim()}" is not.`];
  }
  if (!evaluation.isTyped) return ["", "Type sizes to see the shapes that they give."];
  if (evaluation.unmet) return ["caution", `Not checked at these sizes: the report assumes ${evaluation.unmet}.`];
  if (data.verdict === "invalid") return ["fails", "The model is invalid, so it fails at these sizes too."];

  const broken = conditions.filter((item) => item.dataset.state === "fails");
  const always = broken.filter((item) => !item.dataset.when);
  const unmet = always.length === 1 ? "a condition is" : `${always.length} conditions are`;
  if (always.length) return ["fails", `Fails at these sizes: ${unmet} not met.`];
  if (evaluation.isRefused) return ["fails", "Fails at these sizes."];
  if (broken.length) return ["fails", `Fails at these sizes when ${broken[0].dataset.when}.`];
  if (data.failsOnData) return ["fails", "Fails on some data, at these sizes too."];
  if (conditions.some((item) => values[item.dataset.condition] === null)) {
    return ["", "Give more sizes to settle the remaining conditions."];
  }
  if (data.verdict === "undecided") return ["caution", "No known condition fails, but the verdict is undecided."];
  const proviso = data.restsOnData ? ", if the data meets what is listed below" : "";
  if (conditions.some((item) => item.dataset.state === "caution")) {
    return ["caution", `Runs at these sizes${proviso}, but only as a special case.`];
  }
  return ["holds", `Works at these sizes${proviso}.`];
}

function judgeCoverage({ data, values, isTyped }, faulty) {
  if (data.contract === null || !isTyped || faulty.length) return ["", ""];
  const isInside = values[data.contract];
  if (isInside === null) return ["", "Give more sizes to tell whether they are inside the contract."];
  return isInside ? ["", "These sizes are inside the contract."] : ["caution", "These sizes are outside the contract."];
}

// The first node that is known to fail, with the shapes that it gets.
function describeStop(evaluation) {
  const stop = evaluation.unmet ? null : evaluation.data.stops.find(({ term }) => evaluation.values[term] === false);
  if (!stop || evaluation.data.verdict === "invalid") return [];
  const operands = stop.inputs.flatMap(([name, shape]) => {
    const type = element("code", "type");
    showShape(type, evaluation.shape(shape));
    return [element("code", "", name), type];
  });
  return [
    element("p", "", "At ", element("code", "", stop.node), `, ${stop.message}`),
    element("code", "source", stop.source),
    element("div", "operands", ...operands),
  ];
}
