// Builds the card of one item. All text goes in as text, never as markup.
const MAX_UNFOLDED_LENGTH = 1000;
const MAX_UNFOLDED_LINES = 10;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A block of someone else's text, which may run from right to left.
function textBlock(tag, className, ...children) {
  const node = element(tag, `text ${className}`, ...children);
  node.dir = "auto";
  return node;
}

// One of an item's own texts, in which the search marks its hits. A very long one is folded to its first lines.
function ownText(text) {
  const shown = element("span", "searched", text);
  if (text.length <= MAX_UNFOLDED_LENGTH && text.split("\n").length <= MAX_UNFOLDED_LINES) return shown;
  const button = element("button", "link");
  const toggle = () => {
    const isClamped = shown.classList.toggle("clamped");
    button.textContent = isClamped ? `Show all ${text.length.toLocaleString("en")} characters` : "Show less";
    button.setAttribute("aria-expanded", !isClamped);
  };
  toggle();
  button.addEventListener("click", () => {
    toggle();
    if (document.activeElement === button && shown.matches(".clamped")) button.scrollIntoView({ block: "nearest" });
  });
  return element("span", "", shown, button);
}

// A text within a line of the page's own words, which keeps its direction to itself.
function inline(...children) {
  return element("bdi", "", ...children);
}

// Filled when first opened or searched, since most never are.
function folded(title, build) {
  const details = element("details", "", element("summary", "", title));
  details.fill = () => details.children.length > 1 || details.append(...build());
  details.addEventListener("toggle", details.fill);
  return details;
}

// A score that is no finite number comes as its text.
function figure(score) {
  return typeof score === "number" ? score.toFixed(2).replace("-", "−") : (score ?? "");
}

function systemName(system) {
  return element("span", `system colour-${system.number % 12}`, inline(system.label));
}

// Books are stored with a line break every few words, and only their paragraphs mean anything.
function unwrapped(text) {
  return text.replace(/\s+/g, (gap) => (/\n\s*\n/.test(gap) ? "\n" : " "));
}

function quoteBlock(quote) {
  const cited = element("mark", "", unwrapped(quote.cited));
  const block = textBlock("blockquote", "searched", unwrapped(quote.before), cited, unwrapped(quote.after));
  if (quote.chapter) block.prepend(element("cite", "", quote.chapter));
  return block;
}

// Systems that cite the same passages are named together.
function evidence(item, data) {
  const groups = new Map();
  item.outputs.forEach((output, place) => {
    if (output.quotes.length === 0) return;
    const key = output.quotes.join();
    if (!groups.has(key)) groups.set(key, { systems: [], quotes: output.quotes });
    groups.get(key).systems.push(data.systems[place]);
  });
  return Array.from(groups.values(), ({ systems, quotes }) => {
    const names = element("div", "cited-by", ...systems.map(systemName));
    return element("div", "evidence", names, ...quotes.map((place) => quoteBlock(data.quotes[place])));
  });
}

// Each cited part is marked, and ends with the names of the systems that cite it.
function markedPassage(item, data) {
  const letters = Array.from(data.passages[item.passage_id]); // offsets count characters, not UTF-16 units
  const spans = item.outputs.flatMap((output, place) =>
    output.spans.map(([start, end]) => ({ start, end, system: data.systems[place] })),
  );
  const cuts = new Set([0, letters.length, ...spans.flatMap((span) => [span.start, span.end])]);
  const passage = textBlock("p", "passage searched");
  let start = 0;
  for (const end of [...cuts].sort((a, b) => a - b).slice(1)) {
    const text = unwrapped(letters.slice(start, end).join(""));
    const isCited = spans.some((span) => span.start <= start && end <= span.end);
    passage.append(isCited ? element("mark", "", text) : text);
    for (const span of spans) {
      if (span.end === end) passage.append(element("small", "citer", systemName(span.system)));
    }
    start = end;
  }
  return passage;
}

function rejectedCandidate(candidate) {
  const question = inline(ownText(candidate.question ?? ""));
  const about = element("span", "faint", `score ${figure(candidate.score)} · `, question);
  return textBlock("li", "", ownText(candidate.text), " ", inline(about));
}

function chosenIn(step) {
  return step.candidates.find((candidate) => candidate.text === step.text);
}

function rejectedIn(step) {
  const chosen = chosenIn(step);
  return step.candidates.filter((candidate) => candidate !== chosen);
}

function stepBlock(step, place) {
  const chosen = chosenIn(step);
  const rejected = rejectedIn(step);
  const event = textBlock("div", "", element("b", "", ownText(step.text)));
  if (chosen) event.append(" ", inline(element("span", "faint", `score ${figure(chosen.score)}`)));
  const question = element("div", "text faint", `Step ${place + 1}: `, inline(ownText(step.question ?? "")));
  const block = element("div", "step", question, event);
  if (rejected.length) {
    block.append(folded(`${rejected.length} rejected`, () => [element("ul", "", ...rejected.map(rejectedCandidate))]));
  }
  return block;
}

function steps(output) {
  const note = "In the order written. A score is the generator's own ranking of the candidates: higher is better.";
  return [element("div", "faint", note), ...output.steps.map(stepBlock)];
}

function choiceList(item) {
  const list = element("ol", "choices");
  list.type = "A";
  for (const choice of item.choices) {
    const isRight = item.references.includes(choice);
    const option = textBlock("li", isRight ? "right-choice" : "", ownText(choice));
    if (isRight) option.append(" ", inline("✓ correct"));
    list.append(option);
  }
  return list;
}

function outputCell(output, item) {
  const cell = element("div", "output");
  if (output.error) {
    cell.append(element("span", "failed", "failed"), " ", element("span", "text faint", ownText(output.error)));
    return cell;
  }
  const picked = (item.choices ?? []).indexOf(output.text);
  const letter = picked < 0 ? [] : [inline(String.fromCharCode(65 + picked)), ". "];
  if (output.text) cell.append(textBlock("div", "", ...letter, ownText(output.text)));
  else cell.append(element("span", "faint", "no answer"));
  if (output.isUnfinished) cell.append(element("small", "", "unfinished: the model gave no usable next step"));
  if (output.isLowConfidence) cell.append(element("small", "", "a guess: not found in the story"));
  if (output.steps) cell.append(folded("Steps", () => steps(output)));
  return cell;
}

function row(who, cell, score) {
  return element("div", "row", element("div", "who", ...who), cell, element("div", "score", figure(score)));
}

// The item's values in the slices that `isWanted` picks.
function sliceLabels(item, data, isWanted) {
  return data.slices.flatMap((slice, place) => {
    const group = item.slices[place];
    return group !== null && isWanted(slice) ? [element("span", "", inline(slice.column), ": ", inline(group))] : [];
  });
}

// A column that differs between the systems' files is shown under each system's name.
function systemCell(system, item, data) {
  const labels = sliceLabels(item, data, (slice) => slice.owners && slice.systems.includes(system.number));
  return [systemName(system), ...labels.map((label) => element("small", "", label))];
}

// `metric` is the place in `data.metrics` of the one to show.
function card(item, data, metric) {
  const labels = sliceLabels(item, data, (slice) => !slice.owners).flatMap((label) => [" · ", label]);
  const about = element("div", "about faint", element("span", "", "id: ", inline(ownText(item.id)), ...labels));
  const shown = data.metrics[metric];
  if (shown) about.append(element("span", "score-name", `${shown.name}, ${shown.direction}`));
  const block = element("div", "card item", textBlock("b", "", ownText(item.question ?? item.answer ?? item.ending)), about);

  if (item.choices) {
    block.append(choiceList(item));
  } else {
    for (const reference of new Set(item.references)) {
      block.append(row(["reference"], textBlock("i", "output", ownText(reference))));
    }
  }
  item.outputs.forEach((output, place) => {
    block.append(row(systemCell(data.systems[place], item, data), outputCell(output, item), output.scores[metric]));
  });

  if (item.passage_id in data.passages) {
    block.append(folded("Passage", () => [markedPassage(item, data)]));
  } else if (item.outputs.some((output) => output.quotes.length)) {
    block.append(folded("Evidence", () => evidence(item, data)));
  }
  return block;
}
