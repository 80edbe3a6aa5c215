// Searches, filters, sorts and pages the items. Only one page of them is ever in the document.
const PAGE_LENGTH = 25;
const FIRST_VIEW = { query: "", filter: "", order: "given", metric: "0", page: 0 };

function sliceFilter(place, group) {
  return `slice ${place} ${group}`;
}

// Each system once, however many seeds it has, with the places of its outputs in an item.
function systemsOf(data) {
  const systems = new Map();
  data.systems.forEach(({ name, number }, place) => {
    if (!systems.has(number)) systems.set(number, { name, number, places: [] });
    systems.get(number).places.push(place);
  });
  return [...systems.values()];
}

// Adds an option for each set of failures and each group of a slice. Returns the items of each, by its value.
function addFilters(select, data) {
  const filters = new Map([["", data.items]]);
  const addGroup = (label) => select.appendChild(Object.assign(document.createElement("optgroup"), { label }));
  const add = (parent, value, label, keeps) => {
    const items = data.items.filter(keeps);
    filters.set(value, items);
    if (items.length) parent.append(new Option(`${label} (${items.length})`, value));
  };
  add(select, "failed", "Failed items", (item) => item.outputs.some((output) => output.error));
  const systems = systemsOf(data);
  for (const { name, number, places } of systems.length > 1 ? systems : []) {
    add(select, `failed ${number}`, `Failed in ${name}`, (item) => places.some((place) => item.outputs[place].error));
  }
  data.slices.forEach(({ column, owners, groups }, place) => {
    if (groups.length === 0) return;
    const parent = addGroup(owners ? `${column} in ${owners}` : column);
    for (const group of groups) add(parent, sliceFilter(place, group), group, (item) => item.slices[place] === group);
  });
  select.hidden = select.length === 1;
  return filters;
}

// Adds an order for each system's worst scores. Returns the places of the outputs that each ranks by.
function addOrders(select, data) {
  const orders = new Map();
  const systems = systemsOf(data);
  for (const { name, number, places } of systems.length > 1 && data.metrics.length ? systems : []) {
    orders.set(`hardest ${number}`, places);
    select.append(new Option(`Worst scores of ${name} first`, `hardest ${number}`));
  }
  return orders;
}

// With `places`, only those outputs count.
function sorted(items, order, places, data, metric) {
  if (order === "given") return items;
  const sign = data.metrics[metric]?.lowerIsBetter ? -1 : 1;
  const ranked = items.map((item) => {
    const outputs = places?.map((place) => item.outputs[place]) ?? item.outputs;
    const scores = outputs.map((output) => output.scores[metric]).filter(Number.isFinite);
    const total = scores.reduce((sum, score) => sum + score, 0);
    return {
      item,
      spread: scores.length ? Math.max(...scores) - Math.min(...scores) : 0,
      answers: new Set(outputs.map((output) => output.text.toLowerCase())).size,
      merit: scores.length ? (sign * total) / scores.length : Number.MAX_VALUE,
    };
  });
  if (order === "disagreement") ranked.sort((a, b) => b.spread - a.spread || b.answers - a.answers);
  else ranked.sort((a, b) => a.merit - b.merit);
  return ranked.map(({ item }) => item);
}

class Explorer {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector("script").textContent);
    this.controls = root.querySelectorAll(".controls [name]");
    this.filters = addFilters(root.querySelector("[name=filter]"), this.data);
    this.orders = addOrders(root.querySelector("[name=order]"), this.data);
    for (const control of this.controls) {
      control.addEventListener("input", () => this.go({ [control.name]: control.value, page: 0 }));
    }
    for (const button of root.querySelectorAll(".pager button")) {
      const step = button.matches(".next") ? 1 : -1;
      const atTop = root.querySelector(`.pager .${button.className}`);
      button.addEventListener("click", () => this.jump({ page: this.view.page + step }, atTop));
    }
    for (const button of root.closest("section").querySelectorAll("[data-slice]")) {
      const filter = sliceFilter(button.dataset.slice, button.dataset.group);
      button.addEventListener("click", () => this.jump({ filter, query: "", page: 0 }));
    }
  }

  // Each view is an entry in the browser's history, so Back returns to the one before. Typing makes one entry.
  go(changes) {
    const isTyping = "query" in changes && !("filter" in changes);
    const goesOnTyping = isTyping && this.wasTyping;
    this.show({ ...this.view, ...changes });
    this.wasTyping = isTyping;
    if (goesOnTyping) history.replaceState(currentViews(), "");
    else history.pushState(currentViews(), "");
  }

  // The keyboard's focus moves with the view: to `button` if it can still be pressed, or else to the heading.
  jump(changes, button) {
    this.go(changes);
    this.root.scrollIntoView();
    (button && !button.disabled ? button : this.root.querySelector("h2")).focus({ preventScroll: true });
  }

  found(pattern) {
    const { filter, order, metric } = this.view;
    let items = this.filters.get(filter) ?? [];
    if (pattern) {
      this.search ??= searchIndex(this.data); // not before it is needed, so that the page opens quickly
      items = this.search(items, pattern);
    }
    return sorted(items, order, this.orders.get(order), this.data, metric);
  }

  show(view) {
    this.view = view;
    this.wasTyping = false;
    for (const control of this.controls) {
      if (control.value !== view[control.name]) control.value = view[control.name];
    }
    const pattern = patternOf(view.query);
    const found = this.found(pattern);
    const start = view.page * PAGE_LENGTH;
    const page = found.slice(start, start + PAGE_LENGTH);
    const cards = page.map((item) => card(item, this.data, view.metric));
    for (const one of pattern ? cards : []) showHits(one, pattern);
    this.root.querySelector(".items").replaceChildren(...cards);
    scrollToHits(this.root);
    const count = page.length ? `${start + 1} to ${start + page.length} of ${found.length}` : "Nothing found";
    for (const pager of this.root.querySelectorAll(".pager")) {
      pager.querySelector(".count").textContent = count;
      pager.querySelector(".previous").disabled = start === 0;
      pager.querySelector(".next").disabled = start + PAGE_LENGTH >= found.length;
    }
  }
}

const explorers = Array.from(document.querySelectorAll(".explorer"), (root) => new Explorer(root));

function currentViews() {
  return explorers.map((explorer) => explorer.view);
}

// An entry that a link within the page made has no views yet, and takes the current ones.
function followHistory() {
  explorers.forEach((explorer, place) => explorer.show(history.state?.[place] ?? explorer.view ?? FIRST_VIEW));
  history.replaceState(currentViews(), "");
}

window.addEventListener("popstate", followHistory);
followHistory();
