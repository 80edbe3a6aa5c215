// What this browser keeps of a study: the people who have used it, and each one's work on each sheet.
// A person is { id, name, began }. Their work is { answers, downloaded }, with the answers by question.
const STUDY_KEY = `narrkit/${document.body.dataset.study}`;
const SHEET_KEY = `${STUDY_KEY}/${document.body.dataset.sheet}`;

// Some browsers give a local file no storage, or lose it. The tab's history still outlasts a reload.
const keptInTab = { ...history.state };

function remember(key, value) {
  keptInTab[key] = value;
  try {
    history.replaceState(keptInTab, "");
  } catch {
    // Safari limits how often it may be written.
  }
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    const note = document.getElementById("kept");
    note.textContent = "This browser will forget your answers if you close the page, so keep it open until you finish.";
    note.className = "warning";
  }
}

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? keptInTab[key];
  } catch {
    return keptInTab[key];
  }
}

function plainName(name) {
  return name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
}

function peopleKey(name) {
  return `${STUDY_KEY}/people/${plainName(name)}`;
}

function workKey(person) {
  return `${SHEET_KEY}/${person.id}`;
}

// It opens with a letter, so that no spreadsheet takes it for a number.
function newRaterId() {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  return "r" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function peopleNamed(name) {
  if (!recall(peopleKey(name))) migratePerson(name);
  return recall(peopleKey(name)) ?? [];
}

function addPerson(name) {
  const person = { id: newRaterId(), name, began: Date.now() };
  remember(peopleKey(name), [...peopleNamed(name), person]);
  return person;
}

function workOf(person) {
  return recall(workKey(person)) ?? { answers: migratedAnswers(person), downloaded: null };
}

// Earlier releases' pages kept one record for a sheet, { name, answers, raterId }, and an id for each name.
// They are only read, since such a page may still be in use.

function earlierRecord(name) {
  const record = recall(SHEET_KEY);
  return record && plainName(record.name) === plainName(name) ? record : null;
}

function migratePerson(name) {
  const record = earlierRecord(name);
  const id = record?.raterId ?? recall(`${STUDY_KEY}/rater/${name.toLowerCase()}`);
  if (record || id) remember(peopleKey(name), [{ id: id ?? newRaterId(), name, began: null }]);
}

function migratedAnswers(person) {
  const record = person.began === null ? earlierRecord(person.name) : null;
  const answers = {};
  for (const option of document.querySelectorAll("[type=radio]")) {
    if (record?.answers[option.name] === option.value) answers[option.closest("fieldset").dataset.key] = option.value;
  }
  return answers;
}
