"use strict";

const byId = (id) => document.getElementById(id);
const token = new URLSearchParams(location.search).get("t");

/** @param {string} path */
const withToken = (path) => `${path}?t=${encodeURIComponent(token)}`;

/** @param {boolean} running @param {string} status */
function show(running, status) {
  byId("start").disabled = running;
  byId("stop").hidden = !running;
  byId("status").textContent = status;
}

/** @param {string} phase @param {string} status */
function mark(phase, status) {
  document.querySelector(`[data-phase="${phase}"]`).className = `tag ${status}`;
}

/** @param {string} id */
function follow(id) {
  const events = new EventSource(withToken(`/api/runs/${id}/events`));
  byId("stop").onclick = () => fetch(withToken(`/api/runs/${id}`), { method: "DELETE" });
  events.onerror = () => {
    events.close();
    show(false, "The connection to passmcp was lost.");
  };
  events.onmessage = (message) => {
    const event = JSON.parse(message.data);
    if (!event.done) {
      mark(event.phase, "incomplete");
      show(true, event.text);
      return;
    }
    events.close();
    show(false, event.text);
    for (const [phase, status] of Object.entries(event.phases ?? {})) mark(phase, status);
    if (event.phases) {
      byId("page").href = document.querySelector("iframe").src = withToken(`/runs/${id}/report.html`);
      byId("json").href = withToken(`/api/runs/${id}/report.json`);
      byId("result").hidden = false;
    }
  };
}

byId("run").addEventListener("submit", async (submitted) => {
  submitted.preventDefault();
  byId("result").hidden = true;
  byId("phases").hidden = false;
  for (const item of byId("phases").children) item.className = "tag";
  show(true, "Starting…");
  try {
    const response = await fetch("/api/runs", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Passmcp-Token": token },
      body: JSON.stringify(Object.fromEntries(new FormData(submitted.target))),
    });
    if (!response.ok) throw new Error(await response.text());
    follow((await response.json()).id);
  } catch (error) {
    show(false, error.message);
  }
});
