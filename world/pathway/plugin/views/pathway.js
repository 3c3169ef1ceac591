// The pathway's plate editor is a grid over the plate's text, which alone is sent.
{
  const setting = /([^\s,;+=]+)(?:\s*=\s*([^\s,;+]*))?/g;
  const plate = () => document.getElementById("plate");
  const lines = () => plate().value.split("\n").filter((line) => line.trim());
  const same = (a, b) => a.toLowerCase() === b.toLowerCase();

  const levelOf = (line, name) => {
    const match = [...line.matchAll(setting)].find((m) => same(m[1], name));
    return !match ? "" : /^(0|off|false)$/i.test(match[2] ?? "") ? "0" : "1";
  };

  const write = (rows) => {
    plate().value = rows.join("\n");
    plate().dispatchEvent(new Event("input", { bubbles: true }));
  };

  const toggle = (row, name, isSignal) => {
    const rows = lines();
    const line = rows[row] ?? "";
    const others = [...line.matchAll(setting)].filter((m) => !same(m[1], name) && m[0] !== "none").map((m) => m[0]);
    const next = (isSignal ? { "": name, 0: name } : { "": `${name}=1`, 1: `${name}=0` })[levelOf(line, name)];
    rows[row] = others.concat(next ?? []).join(" ") || "none";
    write(rows);
  };

  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

  // The keyboard's way in is the text, so the grid's buttons are not tab stops.
  const button = (row, textContent, ariaLabel, onclick) => add(add(row, "td"), "button", { type: "button", tabIndex: -1, textContent, ariaLabel, onclick });

  const drawPlate = () => {
    const editor = document.getElementById("editor");
    if (!editor || editor.dataset.drawn === plate().value) return;
    editor.dataset.drawn = plate().value;
    const [signals, genes] = [editor.dataset.signals, editor.dataset.genes].map((names) => names.split(" ").filter(Boolean));
    const table = Object.assign(document.createElement("table"), { className: "plate" });
    const head = table.createTHead().insertRow();
    add(head, "th", { textContent: "Row" });
    for (const name of [...signals, ...genes]) add(add(head, "th", { scope: "col" }), "span", { textContent: name });
    const body = table.createTBody();
    [...lines(), ""].forEach((line, i) => {
      const row = body.insertRow();
      add(row, "th", { scope: "row", textContent: line ? i + 1 : "new" });
      for (const name of [...signals, ...genes]) {
        const [isSignal, level] = [signals.includes(name), levelOf(line, name)];
        const cell = button(row, isSignal && level === "0" ? "" : level, `${name} in row ${i + 1}`, () => toggle(i, name, isSignal));
        cell.className = `${isSignal ? "signal" : "gene"} level-${cell.textContent}`;
      }
      // The second click of a double click would remove the next row.
      if (line) button(row, "×", `Remove row ${i + 1}`, ({ detail }) => detail < 2 && write(lines().toSpliced(i, 1))).className = "quiet";
    });
    editor.replaceChildren(table);
  };

  // What a .bnet file has besides rules: a comment, its header, and a signal as its own rule.
  const isNoRule = (line) => /^(#|targets\s*,\s*factors|$)/i.test(line) || /^(S\d+)\s*,\s*\1$/i.test(line);

  // A pasted model is dealt out to its genes. Text that names none is pasted as usual.
  const pasteModel = (event) => {
    if (!event.target.name?.startsWith("rule:")) return;
    const [dealt, unread] = [new Set(), []];
    for (const line of event.clipboardData.getData("text").split(/[\n;]/).map((line) => line.trim())) {
      const [, gene, rule] = line.match(/^([^\s=,:#]+)\s*[=,:]+\s*([^#]*[^#\s])/) ?? [];
      const field = [...event.target.form.elements].find((each) => same(each.name, `rule:${gene}`));
      if (field && !dealt.has(field)) {
        dealt.add(field);
        field.value = rule;
        field.dispatchEvent(new Event("input", { bubbles: true }));
      } else if (!isNoRule(line)) {
        unread.push(`“${line}”`);
      }
    }
    if (!dealt.size) return;
    event.preventDefault();
    if (unread.length) tell("complaint", `These lines were left out, since each must be “gene = rule” for a gene of its own: ${unread.join(", ")}`);
    else tell("complaint");
  };

  document.addEventListener("input", drawPlate);
  document.addEventListener("shown", drawPlate);
  document.addEventListener("paste", pasteModel);
}
