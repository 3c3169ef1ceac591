// A form is posted without leaving the page, so that a refusal loses nothing that was typed.
{
  const confirmed = (question) => {
    const dialog = byId("confirm");
    byId("question").textContent = question;
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
  };

  // The server answers 202 to Luca-Ask with a question to put first, and to Luca-Check if the move has not been made.
  const post = ({ url, body }, header) => load(url, { method: "POST", body, headers: header ? { [header]: "1" } : {} });

  // conclude shows what came of a form, and reports whether the browser is leaving the page.
  const conclude = async ({ form }, reply) => {
    if (reply.elsewhere) {
      location.assign(reply.url);
      return true;
    }
    if (reply.status === 200) {
      if ("once" in form.dataset) form.reset();
      tell("stale");
      tell("complaint");
      show(reply.page);
    } else if (reply.status === 401) {
      tell("complaint", "Nothing was done, because the server has restarted. ", signIn());
    } else {
      await refresh();
      tell("complaint", reply.reason);
    }
  };

  let unanswered; // a move whose reply was lost

  const send = async (form, button) => {
    const move = { form, url: form.getAttribute("action") ?? location.pathname, body: new URLSearchParams(new FormData(form, button)) };
    unanswered = null;
    try {
      let reply = await post(move, "Luca-Ask");
      if (reply.status === 202) {
        tell("complaint");
        if (!(await confirmed(reply.text))) return;
        reply = await post(move);
      }
      return await conclude(move, reply);
    } catch {
      unanswered = move.body.has("step") && move;
      tell("complaint", "No answer came, so that may or may not have been done.", unanswered ? " This page will say which once the lab answers." : "");
    }
  };

  const check = async (move) => {
    const reply = await post(move, "Luca-Check").catch(() => null);
    if (!reply) return;
    unanswered = null;
    if (reply.status === 202) return tell("complaint", "The lab is back. That move was not made, and nothing was spent: try it again.");
    const leaving = await conclude(move, reply);
    if (reply.status === 200) tell("complaint", "The lab is back. That move was made, once, and its result is shown.");
    return leaving;
  };

  // One thing is done at a time, and nothing more once the browser is leaving.
  const exclusively = async (task) => {
    if (busy) return;
    actions++;
    busy = true;
    document.documentElement.ariaBusy = "true";
    busy = Boolean(await task());
    if (!busy) document.documentElement.ariaBusy = null;
  };

  document.addEventListener("submit", (event) => {
    if (event.target.method === "dialog" || event.target.id === "sign-in") return;
    event.preventDefault();
    if (event.target.method === "post" && !event.submitter?.ariaDisabled) exclusively(() => send(event.target, event.submitter));
  });
  document.addEventListener("reached", () => unanswered && exclusively(() => check(unanswered)));
  addEventListener("pageshow", () => (document.documentElement.ariaBusy = null));

  // The second click of a double click, and a key that is held down, press nothing.
  document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button")?.type === "submit" && event.preventDefault());
  document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && event.preventDefault());
}
