// The server renders every page. This asks before irreversible steps, keeps
// drafts, and brings a page up to date without losing the reader's place.
"use strict";

const main = document.getElementById("main");
const parse = (html) => new DOMParser().parseFromString(html, "text/html").getElementById("main");

// What has been typed and not yet accepted outlives a reload.
const fields = (form) => [...form.elements].filter((f) => f.name && !["hidden", "submit"].includes(f.type));

const draftKey = (form) => `${location.pathname}/${form.dataset.draft}`;

function saveDraft({ target }) {
  if (target.form?.dataset.draft) sessionStorage.setItem(draftKey(target.form), JSON.stringify(Object.fromEntries(new FormData(target.form))));
}

function restoreDrafts() {
  for (const form of main.querySelectorAll("form[data-draft]")) {
    const draft = JSON.parse(sessionStorage.getItem(draftKey(form))) ?? {};
    for (const field of fields(form).filter((f) => f.name in draft)) {
      if (field.type === "radio") field.checked = field.value === draft[field.name];
      else if (field.value !== draft[field.name]) {
        field.value = draft[field.name];
        field.closest("details")?.setAttribute("open", ""); // so that nothing is sent unseen
      }
    }
  }
}

// show replaces the page's content, keeping what was open, scrolled and in focus.
// A part to be kept, such as a menu that may be open, stays in place of its twin.
function show(next, kept) {
  const focused = document.activeElement;
  const near = focused.closest("form[id], section[id]")?.id;
  const href = focused.getAttribute("href");
  const nameOf = (details) => details.id || details.firstElementChild.textContent;
  const open = new Map([...main.querySelectorAll("details")].map((d) => [nameOf(d), d.open]));
  const scrolled = [...main.querySelectorAll(".scroll")].map((s) => s.scrollLeft);
  const hadFocus = main !== focused && main.contains(focused);
  main.dataset.version = next.dataset.version;
  const parts = [...next.children];
  const twin = parts.findIndex((part) => part.className === kept?.className);
  if (twin < 0) {
    main.replaceChildren(...parts);
  } else {
    for (const part of [...main.children]) if (part !== kept) part.remove();
    kept.before(...parts.slice(0, twin));
    kept.after(...parts.slice(twin + 1));
  }
  for (const details of main.querySelectorAll("details")) details.open = open.get(nameOf(details)) ?? details.open;
  main.querySelectorAll(".scroll").forEach((s, i) => (s.scrollLeft = scrolled[i] ?? 0));
  restoreDrafts();
  if (hadFocus) {
    const same = document.getElementById(focused.id) ?? main.querySelector(`[href="${CSS.escape(href)}"]`);
    const neighbour = document.getElementById(near)?.querySelector("input:not([type=hidden]), button:enabled, a");
    (same && !same.disabled ? same : (neighbour ?? main)).focus({ preventScroll: true });
  }
}

function confirmed(question) {
  const dialog = document.getElementById("confirm");
  document.getElementById("question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

function complain(text) {
  document.getElementById("complaint")?.remove();
  main.prepend(Object.assign(document.createElement("p"), { id: "complaint", className: "notice bad", role: "alert", textContent: text }));
  main.firstChild.scrollIntoView({ block: "nearest" });
}

async function load(url, options) {
  const response = await fetch(url, options);
  const next = parse(await response.text());
  if (!next) throw new Error(`the server answered ${response.status}`);
  return [response, next];
}

// Whatever the reader does outranks an update that was asked for before it.
let moves = 0;

async function stay(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  if (button?.dataset.confirm && !(await confirmed(button.dataset.confirm))) return;
  moves++;
  const [response, next] = await load(form.getAttribute("action") ?? location.pathname, { method: "POST", body });
  if (new URL(response.url).pathname !== location.pathname && response.ok) return location.assign(response.url);
  show(next);
  main.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  document.getElementById("announcer").textContent = main.querySelector("[data-announce]")?.textContent ?? "";
}

const unreachable = (error) => complain(`That did not reach the lab (${error.message}). If the server has restarted, open the link that it printed.`);

main.addEventListener("submit", (event) => {
  if (!("stay" in event.target.dataset)) return;
  event.preventDefault();
  if (main.ariaBusy) return;
  main.ariaBusy = "true";
  stay(event.target, event.submitter).catch(unreachable).finally(() => (main.ariaBusy = null));
});

main.addEventListener("input", saveDraft);
main.addEventListener("reset", ({ target }) => sessionStorage.removeItem(draftKey(target)));

main.addEventListener("change", ({ target: { form } }) => {
  if (!form || !("instant" in form.dataset)) return;
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `${location.pathname}?${query}`);
  const move = ++moves;
  load(location.href).then(([, next]) => move === moves && show(next), unreachable);
});

// A page with a version follows the database, except while text is selected.
async function follow() {
  const [version, move] = [main.dataset.version, moves];
  const idle = () => move === moves && getSelection().isCollapsed;
  if (!version || document.hidden || !idle()) return;
  const response = await fetch(location.href, { headers: { "Luca-Version": version } });
  const next = response.status === 200 && parse(await response.text());
  if (next && idle()) show(next, main.querySelector(".filters:focus-within"));
}

(function poll() {
  // A server that is away may come back, so a failure only waits for the next try.
  setTimeout(() => follow().then(poll, poll), 1500);
})();

restoreDrafts();
