// Keeps the typed sizes and the chosen finding in the address, as in `#finding-2?height=57&width=64`.
// Past the first model of a page, a finding is `model-1-finding-2`, and a size is `1.height`.

class Address {
  constructor() {
    this.fields = new Map();
    this.links = new Map(); // each with the id of its target
    this.listeners = [];
    this.place = "";
  }

  addModel(article, number, onChange) {
    for (const field of article.querySelectorAll("[data-size]")) {
      this.fields.set(number ? `${number}.${field.dataset.size}` : field.dataset.size, field);
      field.addEventListener("input", () => this.write());
    }
    article.querySelectorAll(".finding").forEach((finding, position) => {
      finding.id = `${number ? `${article.id}-` : ""}finding-${position + 1}`;
      this.addLink(finding.querySelector(".link"), finding.id);
    });
    this.listeners.push(onChange);
  }

  addLink(link, id) {
    this.links.set(link, id);
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      // In a notebook's frame, following the link would load the notebook.
      event.preventDefault();
      this.go(id);
      this.write("pushState");
    });
  }

  fragment(place) {
    const typed = [...this.fields].map(([key, field]) => [key, field.value.trim()]).filter(([, text]) => text);
    return typed.length ? `#${place}?${new URLSearchParams(typed)}` : `#${place}`;
  }

  go(place) {
    this.place = place;
    document.querySelector(".chosen")?.classList.remove("chosen");
    const target = document.getElementById(place);
    target?.classList.add("chosen");
    target?.scrollIntoView();
  }

  renewLinks() {
    for (const [link, id] of this.links) link.href = this.fragment(id);
  }

  write(method = "replaceState") {
    this.renewLinks();
    // A sandboxed frame has no address of its own.
    if (location.protocol !== "about:") history[method](null, "", this.fragment(this.place));
  }

  read() {
    const [place, query] = location.hash.slice(1).split("?");
    const sizes = new URLSearchParams(query);
    for (const [key, field] of this.fields) field.value = sizes.get(key) ?? "";
    for (const listener of this.listeners) listener();
    this.renewLinks();
    this.go(place);
  }
}
