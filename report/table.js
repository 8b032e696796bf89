// The searchable table of tensors.

const ROWS_IN_BLOCK = 64;
const USUAL_ROW_HEIGHT = 28;
const DRAWN_MARGIN = 300;

// The words of a query. A shape is one word, however it is spaced.
function wordsOf(query) {
  const compact = query.toLowerCase().replace(/\s*,\s*/g, ",");
  return compact.replace(/\[[^\]]*/g, (shape) => shape.replace(/\s/g, "")).split(/\s+/).filter(Boolean);
}

// A number matches only a whole size: 28 is not in 128.
function typeHas(type, word) {
  for (let start = type.indexOf(word); start >= 0; start = type.indexOf(word, start + 1)) {
    const cutsStart = /^\d/.test(word) && /\w/.test(type[start - 1] ?? "");
    const cutsEnd = /^[^a-z]*\d$|[[,]\d+$/.test(word) && /\d/.test(type[start + word.length] ?? "");
    if (!cutsStart && !cutsEnd) return true;
  }
  return false;
}

// Rows come in blocks, of which only those in view hold elements. So a row may wrap, and their number hardly matters.
class TensorTable {
  constructor(card, tensors) {
    this.tensors = tensors.map(([name, shape, source, node]) => {
      const labels = [source, name, node].map((text) => text.toLowerCase());
      return { name, shape, source, node, labels };
    });
    this.search = card.querySelector("input");
    this.count = card.querySelector(".count");
    this.viewport = card.querySelector(".viewport");
    this.rows = card.querySelector(".rows");
    this.search.addEventListener("input", () => this.filter(0));
    this.viewport.addEventListener("scroll", () => this.draw());
    window.addEventListener("resize", () => this.draw());
  }

  show(evaluation) {
    this.evaluation = evaluation;
    this.filter(this.viewport.scrollTop);
  }

  // First the nodes of an operator that is named, then what has such a name, then the rest. Each in the graph's order.
  matching(words) {
    const types = new Map();
    const ranks = [[], [], []];
    for (const tensor of this.tensors) {
      const { shape, labels } = tensor;
      if (!types.has(shape)) types.set(shape, shapeText(this.evaluation.shape(shape)).toLowerCase().replaceAll(" ", ""));
      const has = (word) => labels.some((label) => label.includes(word)) || typeHas(types.get(shape), word);
      if (!words.every(has)) continue;
      const exact = labels.findIndex((label) => words.includes(label));
      ranks[exact < 0 ? 2 : Math.min(exact, 1)].push(tensor);
    }
    return ranks.flat();
  }

  filter(scrollTop) {
    const words = wordsOf(this.search.value);
    const matches = words.length ? this.matching(words) : this.tensors;
    const total = this.tensors.length.toLocaleString("en");
    this.count.textContent = words.length ? `${matches.length.toLocaleString("en")} of ${total}` : total;
    this.blocks = [];
    for (let start = 0; start < matches.length; start += ROWS_IN_BLOCK) {
      const block = { tensors: matches.slice(start, start + ROWS_IN_BLOCK), holder: element("div") };
      block.holder.setAttribute("role", "rowgroup");
      block.holder.style.height = `${block.tensors.length * USUAL_ROW_HEIGHT}px`;
      this.blocks.push(block);
    }
    const holders = this.blocks.map((block) => block.holder);
    this.rows.replaceChildren(...(holders.length ? holders : [element("p", "quiet", "No tensor matches.")]));
    this.viewport.scrollTop = scrollTop;
    this.draw();
  }

  draw() {
    const top = this.viewport.scrollTop - DRAWN_MARGIN;
    const bottom = top + this.viewport.clientHeight + 2 * DRAWN_MARGIN;
    // All is measured before anything changes, so that the browser lays the table out once.
    const places = this.blocks.map(({ holder }) => [holder.offsetTop, holder.offsetHeight]);
    this.blocks.forEach(({ holder, tensors }, position) => {
      const [start, height] = places[position];
      const isInView = start < bottom && start + height > top;
      if (isInView === holder.hasChildNodes()) return;
      holder.style.height = isInView ? "" : `${height}px`;
      holder.replaceChildren(...(isInView ? tensors.map((tensor) => this.row(tensor)) : []));
    });
  }

  row({ name, shape, source, node }) {
    const type = element("span");
    showShape(type, this.evaluation.shape(shape));
    const cells = [element("span", "", name), type, element("span", "", source), element("span", "", node)];
    for (const cell of cells) cell.setAttribute("role", "cell");
    const row = element("div", "row", ...cells);
    row.setAttribute("role", "row");
    return row;
  }
}
