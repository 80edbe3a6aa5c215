// Searches, filters, sorts and pages the items. Only one page of them is ever in the document.
const PAGE_LENGTH = 25;
const FIRST_VIEW = { query: "", filter: "", order: "given", metric: "0", page: 0 };
const FAILED = "failed";

// A text as it is searched: without case, accents, line breaks, or the shapes of its quotes and dashes.
function searchable(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Mn}\p{Cf}]/gu, "")
    .replace(/[‘’‚‛′`]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/\p{Pd}+/gu, "-")
    .replace(/\s+/g, " ");
}

function ownTexts(item) {
  const texts = [item.id, item.question ?? item.ending, ...(item.references ?? []), ...(item.choices ?? [])];
  texts.push(...Object.values(item.slices));
  for (const output of item.outputs) texts.push(output.text, output.error ?? "");
  return texts;
}

// Finds the items whose own texts have a phrase, and after them those whose passage or evidence has it.
function searchIndex(data) {
  const own = new Map(data.items.map((item) => [item, ownTexts(item).map(searchable).join("\n")]));
  const passages = Object.entries(data.passages).map(([id, text]) => ({ id, text: searchable(text) }));
  const quotes = data.quotes.map((quote) => searchable(quote.before + quote.cited + quote.after));
  return (items, phrase) => {
    const passageIds = new Set(passages.filter(({ text }) => text.includes(phrase)).map(({ id }) => id));
    const quotesIt = (output) => output.quotes.some((place) => quotes[place].includes(phrase));
    const direct = [];
    const indirect = [];
    for (const item of items) {
      if (own.get(item).includes(phrase)) direct.push(item);
      else if (passageIds.has(item.passage_id) || item.outputs.some(quotesIt)) indirect.push(item);
    }
    return [...direct, ...indirect];
  };
}

function sliceFilter(name, group) {
  return JSON.stringify([name, group]);
}

function filtersOf(item) {
  const filters = Object.entries(item.slices).map(([name, group]) => sliceFilter(name, group));
  return item.outputs.some((output) => output.error) ? [FAILED, ...filters] : filters;
}

function addFilterOptions(select, data) {
  const failed = data.items.filter((item) => filtersOf(item).includes(FAILED)).length;
  if (failed) select.append(new Option(`Failed items (${failed})`, FAILED));
  for (const name of data.slices) {
    const counts = new Map();
    for (const { slices } of data.items) {
      if (name in slices) counts.set(slices[name], (counts.get(slices[name]) ?? 0) + 1);
    }
    const options = Object.assign(document.createElement("optgroup"), { label: name });
    for (const group of [...counts.keys()].sort()) {
      options.append(new Option(`${group} (${counts.get(group)})`, sliceFilter(name, group)));
    }
    select.append(options);
  }
  select.hidden = select.length === 1;
}

function sorted(items, order, data, metric) {
  if (order === "given") return items;
  const sign = data.metrics[metric]?.lowerIsBetter ? -1 : 1;
  const ranked = items.map((item) => {
    const scores = item.outputs.map((output) => output.scores[metric]).filter(Number.isFinite);
    const total = scores.reduce((sum, score) => sum + score, 0);
    return {
      item,
      spread: scores.length ? Math.max(...scores) - Math.min(...scores) : 0,
      answers: new Set(item.outputs.map((output) => output.text.toLowerCase())).size,
      merit: scores.length ? (sign * total) / scores.length : Number.MAX_VALUE,
    };
  });
  if (order === "hardest") ranked.sort((a, b) => a.merit - b.merit);
  else ranked.sort((a, b) => b.spread - a.spread || b.answers - a.answers);
  return ranked.map(({ item }) => item);
}

class Explorer {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector("script").textContent);
    this.controls = root.querySelectorAll(".controls [name]");
    addFilterOptions(root.querySelector("[name=filter]"), this.data);
    for (const control of this.controls) {
      control.addEventListener("input", () => this.go({ [control.name]: control.value, page: 0 }));
    }
    for (const button of root.querySelectorAll(".pager button")) {
      const step = button.matches(".next") ? 1 : -1;
      button.addEventListener("click", () => this.jump({ page: this.view.page + step }));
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

  jump(changes) {
    this.go(changes);
    this.root.scrollIntoView();
  }

  found() {
    const { query, filter, order, metric } = this.view;
    let items = this.data.items;
    if (filter) items = items.filter((item) => filtersOf(item).includes(filter));
    const phrase = searchable(query).trim();
    if (phrase) {
      this.search ??= searchIndex(this.data); // not before it is needed, so that the page opens quickly
      items = this.search(items, phrase);
    }
    return sorted(items, order, this.data, metric);
  }

  show(view) {
    this.view = view;
    this.wasTyping = false;
    for (const control of this.controls) {
      if (control.value !== view[control.name]) control.value = view[control.name];
    }
    const found = this.found();
    const start = view.page * PAGE_LENGTH;
    const page = found.slice(start, start + PAGE_LENGTH);
    this.root.querySelector(".items").replaceChildren(...page.map((item) => card(item, this.data, view.metric)));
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
