// A page with a version follows the server, and says so when it cannot.

// Whatever the reader does outranks an update that was asked for before it.
let actions = 0;
let busy = false;

async function refresh() {
  const [version, action] = [byId("main").dataset.version, actions];
  let reply;
  try {
    reply = await load(location.href, { headers: { "Luca-Version": version } });
  } catch {
    return tell("stale", "The lab is not answering, so this page may be out of date. It will catch up when the server is back.");
  }
  if (action !== actions) return;
  if (version === "signed-out") return reply.status === 401 ? tell("stale") : location.reload();
  if (reply.elsewhere) return location.assign(reply.url);
  if (reply.status === 401) return tell("stale", "The server has restarted, so this page is out of date. ", signIn());
  if (reply.status >= 400) return tell("stale", `This page is out of date. ${reply.reason}`);
  tell("stale");
  if (reply.page) show(reply.page);
  document.dispatchEvent(new Event("reached"));
}

{
  const follow = async () => byId("main").dataset.version && !document.hidden && !busy && refresh();
  const poll = () => setTimeout(() => follow().then(poll, poll), 1500);
  poll();
  document.addEventListener("visibilitychange", follow);
  addEventListener("pageshow", ({ persisted }) => {
    busy = false;
    if (persisted) follow();
  });
}

// A filter takes effect at once, as a step in the browser's history.
{
  const visit = async (url, remember) => {
    const action = ++actions;
    const reply = await load(url).catch(() => ({ reason: "The lab is not answering." }));
    if (action !== actions) return;
    if (reply.status === 401) return location.assign(url);
    if (reply.status !== 200) return tell("complaint", "The filter was not applied. ", reply.reason);
    actions++; // an update that is on its way is for the address before
    if (remember) history.pushState(null, "", url);
    tell("complaint");
    const typing = document.activeElement.matches("input") && document.activeElement !== remember && document.activeElement;
    const typed = typing.value;
    show(reply.page);
    byId("filters")?.reset();
    if (typing && remember) typing.value = typed;
  };

  document.addEventListener("change", ({ target }) => {
    if (target.form?.id !== "filters") return;
    const query = new URLSearchParams([...new FormData(target.form)].filter(([, value]) => value));
    if ("picks" in target.dataset) ["group", "paired"].forEach((name) => query.delete(name));
    visit(`${location.pathname}?${query}`, target);
  });
  addEventListener("popstate", () => byId("filters") && visit(location.href));

  // On a phone the sections are in one row, which may not begin with the current one.
  document.addEventListener("DOMContentLoaded", () => {
    const current = document.querySelector(".results [aria-current]");
    if (current) current.parentNode.scrollLeft = current.offsetLeft - 60;
  });

  // The tabs lead back to the filter from pages that have none of their own.
  document.addEventListener("shown", () => {
    const tabs = [byId("tab-results"), byId("tab-episodes")];
    if (byId("filters")) sessionStorage.setItem("filter", tabs[0].search);
    else if (byId("progress")) sessionStorage.removeItem("filter"); // which could hide the episode being played
    else for (const tab of tabs) tab.search = sessionStorage.getItem("filter") ?? "";
  });
}
