// Asks who is there, shows that person's own answers, and downloads them as a table.
const nameForm = document.getElementById("ask-name");
const nameField = document.getElementById("rater");
const thanks = document.getElementById("thanks");
const confirmation = document.getElementById("confirm-person");
const sheet = document.getElementById("sheet");
const questions = Array.from(sheet.querySelectorAll("fieldset"));

// Who is answering, and their work. It is never stored, so every visit begins by asking.
let rater = null;
let work = null;

function show(screen, focused) {
  for (const other of [nameForm, confirmation, sheet]) other.hidden = other !== screen;
  for (const missed of document.querySelectorAll(".missed")) missed.classList.remove("missed");
  focused.focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

// Who is there

function askName(message = "") {
  rater = work = null;
  nameField.value = "";
  thanks.textContent = message;
  show(nameForm, message ? thanks : nameField);
}

function takeName(event) {
  event.preventDefault();
  if (!nameField.validity.valid) return nameField.closest(".question").classList.add("missed");
  const name = nameField.value.trim();
  const namesakes = peopleNamed(name);
  if (namesakes.length === 0) return openSheet(addPerson(name));
  document.getElementById("namesakes").replaceChildren(...namesakes.map(buttonFor));
  // With the focus on the heading, a second press of Enter chooses nobody.
  show(confirmation, confirmation.querySelector("h2"));
}

function buttonFor(person) {
  const details = document.createElement("small");
  if (person.began) {
    const began = new Date(person.began).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    details.append(`First here on ${began}. `);
  }
  details.append(`${progressOf(workOf(person))} on this sheet.`);
  const button = document.createElement("button");
  button.append(`Yes, continue as ${person.name}`, details);
  button.addEventListener("click", () => openSheet(person));
  return button;
}

// The questions

function openSheet(person) {
  rater = person;
  document.getElementById("current-name").textContent = rater.name;
  showWork();
  show(sheet, document.querySelector("h1"));
}

function showWork() {
  work = workOf(rater);
  for (const question of questions) {
    for (const option of question.elements) option.checked = option.value === work.answers[question.dataset.key];
  }
  showProgress();
}

// The work may also hold answers to questions that have been taken off the sheet.
function givenAnswers({ answers }) {
  const answered = questions.filter((question) => question.dataset.key in answers);
  return answered.map((question) => [question.elements[0].name, answers[question.dataset.key]]);
}

function progressOf(someWork) {
  return `${givenAnswers(someWork).length} of ${questions.length} answered`;
}

function showProgress() {
  document.getElementById("progress").textContent = progressOf(work);
  const isUnsaved = work.downloaded && work.downloaded !== JSON.stringify(givenAnswers(work));
  document.getElementById("unsaved").textContent = isUnsaved ? "You have unsaved answers. Download them again." : "";
}

function takeAnswer({ target: option }) {
  const question = option.closest("fieldset");
  question.classList.remove("missed");
  work.answers[question.dataset.key] = option.value;
  remember(workKey(rater), work);
  showProgress();
}

function showMissed(missed) {
  for (const question of missed) question.classList.add("missed");
  const [first] = missed;
  first.elements[0].focus({ preventScroll: true });
  // Someone who has not begun a part has yet to read its directions, which may be an attention check's.
  const part = first.closest("section");
  if (part.querySelector(":checked")) first.scrollIntoView({ block: "center" });
  else part.scrollIntoView();
}

// The download

function answersAsCsv() {
  const saved = new Date().toISOString();
  const rows = [["rater", "item", "answer", "rater_id", "saved"]];
  for (const [item, answer] of givenAnswers(work)) rows.push([rater.name, item, answer, rater.id, saved]);
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  return rows.map((row) => row.map(quoted).join(",") + "\r\n").join("");
}

function downloadAnswers() {
  const missed = questions.filter((question) => !question.querySelector(":checked"));
  if (missed.length) return showMissed(missed);
  const safeName = rater.name.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 40);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", answersAsCsv()], { type: "text/csv" }));
  link.download = `${document.body.dataset.sheet}-${safeName}-${rater.id}.csv`;
  link.click();
  work.downloaded = JSON.stringify(givenAnswers(work));
  remember(workKey(rater), work);
  // A sheet that stayed open would let the next person change these answers.
  askName(`Saved as ${link.download}. Thank you. To change or download your answers again, give your name.`);
}

nameForm.addEventListener("submit", takeName);
sheet.addEventListener("input", takeAnswer);
document.getElementById("new-person").addEventListener("click", () => openSheet(addPerson(nameField.value.trim())));
document.getElementById("download").addEventListener("click", downloadAnswers);
for (const button of document.querySelectorAll(".leave")) button.addEventListener("click", () => askName());

// The same person's second tab would otherwise write its older answers over these.
window.addEventListener("storage", (event) => {
  if (rater && event.key === workKey(rater)) showWork();
});

// The Back button can bring a page back as it was left.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) askName();
});

askName();
