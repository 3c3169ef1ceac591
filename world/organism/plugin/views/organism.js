// In an organism, the node that is pointed at or in focus shows its own edges.
function spotlight({ target }) {
  const drawing = document.querySelector(".anatomy");
  if (!drawing) return;
  const id = target.closest(".node")?.dataset.id;
  const lit = new Set([id]);
  drawing.classList.toggle("spotlit", Boolean(id));
  for (const edge of drawing.querySelectorAll(".edge")) {
    const { from, to } = edge.dataset;
    if (edge.classList.toggle("lit", from === id || to === id)) lit.add(from).add(to);
  }
  for (const node of drawing.querySelectorAll(".node")) node.classList.toggle("lit", lit.has(node.dataset.id));
}

document.addEventListener("pointerover", spotlight);
document.addEventListener("focusin", spotlight);
