// Finds the items that have a phrase, and marks it in their cards.

// A text as it is searched: without case, accents, or the shapes of its spaces, quotes and dashes.
// No character depends on its neighbours, so a hit can be traced back to the text on the page.
function searchable(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/[\p{Mn}\p{Cf}]/gu, "")
    .replace(/[‘’‚‛′`]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/\p{Pd}/gu, "-")
    .replace(/\s/g, " ");
}

// Any run of spaces or of dashes matches any other. An empty query has no pattern.
function patternOf(query) {
  const phrase = searchable(query).trim();
  const escaped = phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return phrase ? new RegExp(escaped.replace(/([ -])\1*/g, "$1+"), "g") : null;
}

// What a card shows in its `.searched` elements, apart from the passage and the evidence.
function ownTexts(item) {
  const texts = [item.id, item.question ?? item.answer ?? item.ending, ...(item.references ?? []), ...(item.choices ?? [])];
  for (const output of item.outputs) {
    texts.push(output.error ?? output.text);
    for (const step of output.steps ?? []) {
      for (const { text, question } of [step, ...rejectedIn(step)]) texts.push(text, question ?? "");
    }
  }
  return texts;
}

// Finds the items whose own texts have a pattern, and after them those whose passage or evidence has it.
function searchIndex(data) {
  const own = new Map(data.items.map((item) => [item, ownTexts(item).map(searchable).join("\n")]));
  const passages = Object.entries(data.passages).map(([id, text]) => ({ id, text: searchable(text) }));
  const quotes = data.quotes.map((quote) => searchable(quote.before + quote.cited + quote.after));
  return (items, pattern) => {
    const matches = (text) => text.search(pattern) >= 0;
    const passageIds = new Set(passages.filter(({ text }) => matches(text)).map(({ id }) => id));
    const quotesIt = (output) => output.quotes.some((place) => matches(quotes[place]));
    const direct = [];
    const indirect = [];
    for (const item of items) {
      if (matches(own.get(item))) direct.push(item);
      else if (passageIds.has(item.passage_id) || item.outputs.some(quotesIt)) indirect.push(item);
    }
    return [...direct, ...indirect];
  };
}

const searchableLetters = new Map();

// A block's searchable text, and where on the page each of its code units comes from.
function traced(block) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const sources = [];
  let text = "";
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.closest(".citer, cite")) continue;
    let start = 0;
    for (const letter of node.data) {
      if (!searchableLetters.has(letter)) searchableLetters.set(letter, searchable(letter));
      const plain = searchableLetters.get(letter);
      const end = start + letter.length;
      if (!plain && sources.at(-1)?.node === node) sources.at(-1).end = end; // an accent stays with its letter
      for (let unit = 0; unit < plain.length; unit++) sources.push({ node, start, end });
      text += plain;
      start = end;
    }
  }
  return { text, sources };
}

function markHits(block, pattern) {
  const { text, sources } = traced(block);
  const pieces = []; // a hit that runs into or out of cited text has one in each node
  for (const hit of text.matchAll(pattern)) {
    for (const source of sources.slice(hit.index, hit.index + hit[0].length)) {
      const last = pieces.at(-1);
      if (last?.node === source.node && source.start <= last.end) last.end = source.end;
      else pieces.push({ ...source });
    }
  }
  for (const { node, start, end } of pieces.reverse()) {
    const found = node.splitText(start);
    found.splitText(end - start);
    found.replaceWith(element("mark", "hit", found.data));
  }
  if (pieces.length && block.matches(".clamped")) block.nextElementSibling.click();
}

// If no hit is in sight, the folds that hold one are opened. Any other is marked when the reader opens it.
function showHits(root, pattern) {
  for (const block of root.querySelectorAll(".searched")) markHits(block, pattern);
  const isInSight = root.querySelector(".hit") !== null;
  for (const fold of root.querySelectorAll("details")) {
    if (isInSight) {
      fold.addEventListener("toggle", () => showHits(fold, pattern), { once: true });
    } else {
      fold.fill();
      showHits(fold, pattern);
      fold.open = fold.querySelector(".hit") !== null;
    }
  }
}

// A passage that the search opened is cut to the few lines around its first hit, and scrolls.
function scrollToHits(root) {
  const passages = Array.from(root.querySelectorAll("details[open] > .passage"));
  for (const passage of passages) passage.classList.add("scrolling");
  const tops = passages.map((passage) => passage.querySelector(".hit").offsetTop - passage.clientHeight / 3);
  passages.forEach((passage, place) => (passage.scrollTop = tops[place]));
}
