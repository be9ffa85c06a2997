// The lineage graph.

const LARGE_GRAPH = 40;
const SMALLEST_READABLE_ZOOM = 0.7;
const SVG = "http://www.w3.org/2000/svg";

/** With a focus, a small graph dims what is unrelated to it, and a large one leaves that out. */
function lineageCard(nodes, focus) {
  const related = focus
    ? new Set([...reach(focus, (node) => node.sources), ...reach(focus, (node) => node.targets)])
    : new Set(nodes);
  const drawn = nodes.length > LARGE_GRAPH ? nodes.filter((node) => related.has(node)) : nodes;
  const drawing = layOut(drawn);
  const boxes = new Map(drawn.map((node) => [node, nodeBox(node, drawing.boxes.get(node))]));
  for (const [node, box] of boxes) {
    box.classList.toggle("dim", !related.has(node));
    box.classList.toggle("chosen", Boolean(focus?.includes(node)));
  }
  const size = { width: `${drawing.width}px`, height: `${drawing.height}px` };
  const sheet = el("div.sheet", { style: size }, edges(drawing, related), [...boxes.values()]);
  const frame = el("div.frame", sheet);
  panOnDrag(frame);

  const zoomTo = (zoom) => (sheet.style.zoom = Math.max(0.02, Math.min(zoom, 1.5)));
  const toFitWidth = () => Math.min(1, (frame.clientWidth - 34) / drawing.width);
  const toFit = () => Math.min(toFitWidth(), (parseFloat(getComputedStyle(frame).maxHeight) - 34) / drawing.height);
  // Sizes are known once the card is in the page.
  queueMicrotask(() => {
    zoomTo(Math.max(SMALLEST_READABLE_ZOOM, toFitWidth()));
    const first = drawing.boxes.get(focus?.find((node) => boxes.has(node)) ?? drawn.find(isStaleTransform));
    if (first) {
      const { zoom } = sheet.style;
      frame.scrollTo(
        (first.x + NODE.width / 2) * zoom - frame.clientWidth / 2,
        first.y * zoom - frame.clientHeight / 2,
      );
    }
  });
  const tools = el(
    "div.tools",
    drawn.length < nodes.length && el("span.quiet", `${number(drawn.length)} of ${count(nodes.length, "node")}`),
    button("−", () => zoomTo(sheet.style.zoom / 1.25), { ariaLabel: "Zoom out" }),
    button("+", () => zoomTo(sheet.style.zoom * 1.25), { ariaLabel: "Zoom in" }),
    button("Fit", () => zoomTo(toFit())),
  );
  return drawn.length > 0 && card("lineage", "Lineage", tools, frame);
}

const isStaleTransform = (node) => node.kind === "transform" && node.reason !== null;

function nodeBox(node, { x, y }) {
  const isDataset = node.kind === "dataset";
  const style = {
    left: `${x}px`,
    top: `${y - NODE.height / 2}px`,
    width: `${NODE.width}px`,
    height: `${NODE.height}px`,
  };
  const cut = isDataset ? node.name.slice(0, -1).lastIndexOf("/") : -1;
  const size = node.size ? briefAmount(node.size) : "not built";
  const detail = isDataset
    ? [
        size,
        node.name
          .slice(0, cut + 1)
          .split("/")
          .at(-2),
      ]
    : [STATES[node.state]];
  return el(
    `a.node.${node.kind}.${node.state ?? "source"}`,
    { href: node.href, title: [node.name, node.reason].filter(Boolean).join("\n"), style, draggable: false },
    el("b", node.name.slice(cut + 1)),
    el("small", detail.filter(Boolean).join(" · ")),
  );
}

function edges({ routes }, related) {
  const picture = document.createElementNS(SVG, "svg");
  for (const { from, to, stops } of routes) {
    const path = document.createElementNS(SVG, "path");
    const carriesChange = to.inputs?.some((input) => input.dataset === from.name && input.plan?.hasChanged);
    path.setAttribute("d", curveThrough(stops));
    path.classList.toggle("changed", Boolean(carriesChange));
    path.classList.toggle("dim", !related.has(from) || !related.has(to));
    // A shared line shows the colour that was drawn last.
    carriesChange ? picture.append(path) : picture.prepend(path);
  }
  return picture;
}

function curveThrough(stops) {
  const bends = stops.slice(1).map(({ x, y }, index) => {
    const middle = x - GAP.column / 2;
    return `H${x - GAP.column} C${middle},${stops[index].y} ${middle},${y} ${x - 6},${y} H${x}`;
  });
  return `M${stops[0].x + NODE.width},${stops[0].y} ${bends.join(" ")} m-6,-3.5 l5,3.5 l-5,3.5`;
}

function panOnDrag(frame) {
  frame.onpointermove = ({ buttons, pointerType, movementX, movementY, target }) => {
    if (buttons === 1 && pointerType === "mouse" && !target.closest("a")) frame.scrollBy(-movementX, -movementY);
  };
}
