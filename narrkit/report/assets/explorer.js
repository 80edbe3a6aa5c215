// The searchable view of items. Only one page of them is ever in the document, and all text goes in as text.
const PAGE = 25;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Built when first opened, since most never are.
function folded(title, build) {
  const details = element("details", "", element("summary", "", title));
  details.addEventListener("toggle", () => details.append(...build()), { once: true });
  return details;
}

function row(name, content, score) {
  const figure = score === null ? "" : score.toFixed(2);
  return element("tr", "", element("th", "", name), element("td", "text", ...content), element("td", "", figure));
}

function passageWithEvidence(passage, spans) {
  const letters = Array.from(passage); // offsets count characters, and JavaScript's strings count UTF-16 units
  const pieces = [];
  let done = 0;
  for (const [start, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    pieces.push(letters.slice(done, from).join(""), element("mark", "", letters.slice(from, end).join("")));
    done = end;
  }
  return [element("p", "text", ...pieces, letters.slice(done).join(""))];
}

function step(made, index) {
  const chosen = made.candidates.find((candidate) => candidate.text === made.text);
  const rejected = made.candidates.filter((candidate) => candidate !== chosen);
  const line = (one) => element("li", "", `${one.text} `, element("span", "faint", `${one.score.toFixed(2)} · ${one.question}`));
  return element("div", "card step",
    element("div", "faint", `Step ${index + 1}: ${made.question}`),
    element("div", "", element("b", "", made.text), chosen ? element("span", "faint", ` ${chosen.score.toFixed(2)}`) : ""),
    rejected.length ? folded(`${rejected.length} rejected`, () => [element("ul", "", ...rejected.map(line))]) : "");
}

function card(item, data) {
  const rows = item.outputs.map((output, index) => {
    const content = output.steps ? [output.text, folded("Steps", () => output.steps.map(step))] : [output.prediction];
    return row(data.systems[index], content, output.score);
  });
  const references = (item.references ?? []).map((text) => row("reference", [element("i", "", text)], null));
  const labels = [item.id, ...Object.entries(item.slices).map((pair) => pair.join(": "))].join(" · ");
  const evidence = item.outputs.flatMap((output) => output.evidence ?? []);
  return element("div", "card item",
    element("b", "text", item.question ?? item.ending),
    element("div", "faint", labels),
    element("table", "", ...references, ...rows),
    item.passage_id ? folded("Passage", () => passageWithEvidence(data.passages[item.passage_id], evidence)) : "");
}

function index(item) {
  const texts = item.outputs.map((output) => (output.prediction ?? output.text).toLowerCase());
  const scores = item.outputs.map((output) => output.score).filter((score) => score !== null);
  const own = [item.id, item.question ?? item.ending, ...(item.references ?? []), ...Object.values(item.slices)];
  return {
    item,
    words: [...own, ...texts].join("\n").toLowerCase(),
    spread: scores.length ? Math.max(...scores) - Math.min(...scores) : 0,
    answers: new Set(texts).size,
    mean: scores.reduce((sum, score) => sum + score, 0) / (scores.length || 1),
  };
}

const ORDERS = {
  given: () => 0,
  disagreement: (a, b) => b.spread - a.spread || b.answers - a.answers,
  hardest: (a, b) => a.mean - b.mean,
};

for (const root of document.querySelectorAll(".explorer")) {
  const find = (selector) => root.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const entries = data.items.map(index);
  const passages = Object.entries(data.passages).map(([id, text]) => [id, text.toLowerCase()]);
  let found = entries;

  function show(start) {
    const page = found.slice(start, start + PAGE);
    find(".items").replaceChildren(...page.map((entry) => card(entry.item, data)));
    find(".count").textContent = page.length ? `${start + 1} to ${start + page.length} of ${found.length}` : "Nothing found";
    Object.assign(find(".previous"), { disabled: start === 0, onclick: () => show(start - PAGE) });
    Object.assign(find(".next"), { disabled: start + PAGE >= found.length, onclick: () => show(start + PAGE) });
  }

  function search() {
    const query = find("input").value.trim().toLowerCase();
    const inPassage = new Set(passages.filter(([, text]) => text.includes(query)).map(([id]) => id));
    const own = entries.filter((entry) => entry.words.includes(query));
    const byPassage = entries.filter((entry) => inPassage.has(entry.item.passage_id) && !entry.words.includes(query));
    found = [...own, ...byPassage].sort(ORDERS[find("select").value]);
    show(0);
  }

  find("input").addEventListener("input", search);
  find("select").addEventListener("change", search);
  search();
}
