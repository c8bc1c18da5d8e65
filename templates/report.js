"use strict";

/** @param {HTMLFormElement} form */
function applyFilter(form) {
  const statuses = [...form.querySelectorAll("input:checked")].map((box) => box.value);
  const words = form.querySelector("[type=search]").value.toLowerCase();
  const findings = [...form.parentElement.querySelectorAll(".finding")];
  for (const finding of findings) {
    const text = finding.firstElementChild.textContent.toLowerCase();
    finding.hidden = !statuses.includes(finding.dataset.status) || !text.includes(words);
  }
  form.querySelector("output").value = `${findings.filter((finding) => !finding.hidden).length} of ${findings.length} shown`;
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => (Number.isNaN(parseFloat(text(row))) ? -1 : parseFloat(text(row)));
  const compare = heading.classList.contains("number")
    ? (a, b) => number(a) - number(b)
    : (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
  const body = heading.closest("table").tBodies[0];
  body.append(...[...body.rows].sort((a, b) => direction * compare(a, b)));
}

// A link may lead into something folded or filtered away.
function revealLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  for (let part = linked; part; part = part.parentElement.closest("details")) {
    part.hidden = false;
    part.open = true;
  }
  linked?.querySelector("summary")?.focus();
}

for (const form of document.querySelectorAll(".filter")) {
  form.hidden = false;
  form.addEventListener("input", () => applyFilter(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  applyFilter(form);
}
for (const heading of document.querySelectorAll("#fleet th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
addEventListener("hashchange", revealLinked);
addEventListener("beforeprint", () => {
  for (const part of document.querySelectorAll(".target, .finding[data-status=fail], .finding[data-status=warn]")) part.open = true;
});
revealLinked();
