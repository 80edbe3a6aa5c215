// Keeps a rater's answers through a reload, and downloads them as a table.
const form = document.querySelector("form");
const nameField = document.getElementById("rater");
const statusLine = document.querySelector("[role=status]");
const otherPerson = document.getElementById("other-person");
const STUDY_KEY = `narrkit/${form.dataset.study}`;
const SHEET_KEY = `${STUDY_KEY}/${form.dataset.sheet}`;

// `raterId` tells two people with one name apart, and stays when a person corrects their name.
// `download` is what the last download held.
let sheet = { name: "", answers: {}, raterId: null, download: null };

function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function keep() {
  // Some browsers give a local file no storage, or lose it. The tab's history still outlasts a reload.
  try {
    history.replaceState(sheet, "");
  } catch {
    // Safari limits how often it may be written.
  }
  if (remember(SHEET_KEY, sheet)) return;
  const note = document.getElementById("kept");
  note.textContent = "This browser will forget your answers if you close the page, so keep it open until you finish.";
  note.className = "warning";
}

function restore() {
  sheet = recall(SHEET_KEY) ?? history.state ?? sheet;
  nameField.value = sheet.name;
  for (const option of form.querySelectorAll("[type=radio]")) {
    option.checked = sheet.answers[option.name] === option.value;
  }
  otherPerson.hidden = !sheet.name && Object.keys(sheet.answers).length === 0;
  showProgress();
}

function givenAnswers() {
  return Array.from(new FormData(form));
}

function showProgress() {
  const questions = form.querySelectorAll("fieldset").length;
  document.getElementById("progress").textContent = `${givenAnswers().length} of ${questions} answered`;
  const { download } = sheet;
  const isUnsaved = download && (download.name !== sheet.name || download.answers !== JSON.stringify(givenAnswers()));
  statusLine.className = isUnsaved ? "warning" : "";
  if (isUnsaved) statusLine.textContent = "You have unsaved answers. Download them again.";
  else statusLine.textContent = download ? `Saved as ${download.file}. Thank you.` : "";
}

function showMissed(fields) {
  for (const field of fields) field.closest(".question").classList.add("missed");
  fields[0].focus({ preventScroll: true });
  fields[0].closest(".question").scrollIntoView({ block: "center" });
}

// It opens with a letter, so that no spreadsheet takes it for a number.
function newRaterId() {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  return "r" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The same name on another sheet in this browser is the same person.
function identifyRater() {
  const key = `${STUDY_KEY}/rater/${sheet.name.toLowerCase()}`;
  sheet.raterId ??= recall(key) ?? newRaterId();
  remember(key, sheet.raterId);
}

function answersAsCsv() {
  const saved = new Date().toISOString();
  const rows = [["rater", "item", "answer", "rater_id", "saved"]];
  for (const [item, answer] of givenAnswers()) rows.push([sheet.name, item, answer, sheet.raterId, saved]);
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  return rows.map((row) => row.map(quoted).join(",") + "\r\n").join("");
}

function downloadAnswers() {
  identifyRater();
  const safeName = sheet.name.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 40);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", answersAsCsv()], { type: "text/csv" }));
  link.download = `${form.dataset.sheet}-${safeName}-${sheet.raterId}.csv`;
  link.click();
  sheet.download = { file: link.download, name: sheet.name, answers: JSON.stringify(givenAnswers()) };
}

form.addEventListener("input", (event) => {
  event.target.closest(".question").classList.remove("missed");
  sheet.name = nameField.value.trim();
  sheet.answers = Object.fromEntries(givenAnswers());
  if (sheet.download && sheet.download.name !== sheet.name) Object.assign(otherPerson, { hidden: false, open: true });
  showProgress();
  keep();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const missed = form.querySelectorAll("input:invalid");
  if (missed.length) return showMissed(missed);
  downloadAnswers();
  showProgress();
  keep();
});

form.addEventListener("reset", (event) => {
  event.preventDefault();
  sheet = { name: "", answers: {}, raterId: newRaterId(), download: null };
  otherPerson.open = false;
  keep();
  restore();
});

// The same sheet in a second tab would otherwise write its older answers over these.
window.addEventListener("storage", (event) => {
  if (event.key === SHEET_KEY) restore();
});

restore();
keep();
