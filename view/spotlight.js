// In a drawing of .node[data-id] and .edge[data-from][data-to], the node that is pointed at or in focus shows its own edges.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    document.querySelector("svg.spotlit")?.classList.remove("spotlit");
    const node = target.closest("svg .node");
    if (!node) return;
    const [drawing, id] = [node.closest("svg"), node.dataset.id];
    const lit = new Set([id]);
    drawing.classList.add("spotlit");
    for (const edge of drawing.querySelectorAll(".edge")) {
      const { from, to } = edge.dataset;
      if (edge.classList.toggle("lit", from === id || to === id)) lit.add(from).add(to);
    }
    for (const each of drawing.querySelectorAll(".node")) each.classList.toggle("lit", lit.has(each.dataset.id));
  });
}
