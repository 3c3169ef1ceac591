// The server renders every page. The scripts, which are served as one, bring a
// page up to date in place, so that focus, selection, scrolling and typing stay.
"use strict";

const byId = (id) => document.getElementById(id);

// An element is the same one if it has the same id or, without one, the same tag and classes.
const keyOf = (node) => node.getAttribute?.("id") ?? `${node.nodeName}.${node.getAttribute?.("class")}`;

// patch makes a node like the next. What has data-own belongs to a script, and whether it is open to the reader.
function patch(node, next) {
  if (node.isEqualNode(next) || node.hasAttribute?.("data-own")) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = next.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...next.getAttributeNames()])) {
    if (name === "open" || node.getAttribute(name) === next.getAttribute(name)) continue;
    if (next.hasAttribute(name)) node.setAttribute(name, next.getAttribute(name));
    else node.removeAttribute(name);
  }
  let cursor = node.firstChild;
  const dropUntil = (end) => {
    while (cursor !== end) {
      const following = cursor.nextSibling;
      cursor.remove();
      cursor = following;
    }
  };
  for (const child of [...next.childNodes]) {
    // Text is never worth dropping an element for.
    let twin = cursor;
    while (twin && keyOf(twin) !== keyOf(child)) twin = child.nodeType === Node.ELEMENT_NODE ? twin.nextSibling : null;
    if (twin) {
      dropUntil(twin);
      cursor = twin.nextSibling;
      patch(twin, child);
    } else {
      node.insertBefore(child, cursor);
    }
  }
  dropUntil(null);
}

// show patches the page. If what had the focus is gone, its card takes it, and never another control.
function show(page) {
  const focused = document.activeElement;
  const card = focused.closest(".card[id]")?.id;
  patch(document.body, page.body);
  document.title = page.title;
  if (!focused.isConnected) {
    const heir = byId(card) ?? byId("main");
    heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }
  announce();
}

// Other scripts wait for "shown", which comes at first and after each change.
const announce = () => document.dispatchEvent(new Event("shown"));
document.addEventListener("DOMContentLoaded", announce);

// load asks the server. The reply has its text and, if that is a page, the page and any reason for a failure.
async function load(url, options) {
  const response = await fetch(url, options);
  const text = await response.text();
  const page = response.headers.get("Content-Type")?.startsWith("text/html") && new DOMParser().parseFromString(text, "text/html");
  const reason = (page && page.getElementById("reason")?.textContent) || `The server answered ${response.status}.`;
  const elsewhere = response.redirected && new URL(response.url).pathname !== location.pathname;
  return { status: response.status, url: response.url, text, page, reason, elsewhere };
}

// tell fills one of the notices that stay in view, or hides it if given nothing.
function tell(id, ...content) {
  if (byId(id).textContent !== content.map((part) => part.textContent ?? part).join("")) byId(id).replaceChildren(...content);
  byId(id).hidden = !content.length;
}

const signIn = () => Object.assign(document.createElement("a"), { href: location.pathname + location.search, textContent: "Sign in again." });
