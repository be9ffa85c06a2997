// Places a graph in columns, left to right. Nodes come in an order in which each follows its sources.

const NODE = { width: 156, height: 44 };
const GAP = { column: 44, row: 12, group: 26 };
const SWEEPS = 3;

/** Returns {width, height, boxes: Map(node -> {x, y}), routes: [{from, to, stops: [{x, y}]}]}; y is a middle. */
function layOut(nodes) {
  const drawing = { width: 0, height: 0, boxes: new Map(), routes: [] };
  for (const group of connectedGroups(nodes)) {
    const { columns, boxes, routes } = intoColumns(group);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (const column of columns.toReversed()) settle(column, sweep ? "after" : null);
      for (const column of columns) settle(column, "before");
    }
    const top = columns.reduce((y, column) => Math.min(y, column[0].y - column[0].height / 2), Infinity);
    const shift = drawing.height + (drawing.height ? GAP.group : 0) - top;
    for (const slot of columns.flat()) {
      slot.y += shift;
      drawing.width = Math.max(drawing.width, slot.x + NODE.width);
      drawing.height = Math.max(drawing.height, slot.y + slot.height / 2);
    }
    for (const [node, box] of boxes) drawing.boxes.set(node, box);
    drawing.routes = drawing.routes.concat(routes);
  }
  return drawing;
}

/** Those with work to do come first. */
function connectedGroups(nodes) {
  const left = new Set(nodes);
  const groups = [];
  for (const start of left) {
    const group = reach([start], (node) => [...node.sources, ...node.targets].filter((other) => left.has(other)));
    groups.push(nodes.filter((node) => group.has(node)));
    for (const node of group) left.delete(node);
  }
  const isFresh = (group) => group.every((node) => !node.state || node.state === "fresh");
  return groups.sort((one, other) => isFresh(one) - isFresh(other));
}

function reach(starts, neighbours) {
  const found = new Set(starts);
  for (const node of found) for (const next of neighbours(node)) found.add(next);
  return found;
}

/** An edge that skips columns gets a thin slot in each, so that it never runs behind a node. */
function intoColumns(nodes) {
  const depth = new Map(nodes.map((node) => [node, 0]));
  const drawn = (others) => others.filter((other) => depth.has(other));
  for (const node of nodes) depth.set(node, Math.max(0, ...drawn(node.sources).map((each) => depth.get(each) + 1)));
  for (const node of nodes.filter((each) => !drawn(each.sources).length && drawn(each.targets).length)) {
    depth.set(node, Math.min(...drawn(node.targets).map((each) => depth.get(each))) - 1);
  }

  const columns = [];
  function slotIn(index, height) {
    const slot = { x: index * (NODE.width + GAP.column), y: 0, height, before: [], after: [] };
    (columns[index] ??= []).push(slot);
    return slot;
  }
  const boxes = new Map(nodes.map((node) => [node, slotIn(depth.get(node), NODE.height)]));
  const routes = [];
  for (const from of nodes) {
    // A node's edges share their slots, and so travel as one line until each turns off.
    const trunk = [boxes.get(from)];
    for (const to of drawn(from.targets)) {
      const span = depth.get(to) - depth.get(from);
      while (trunk.length < span) trunk.push(join(trunk.at(-1), slotIn(depth.get(from) + trunk.length, 0)));
      routes.push({ from, to, stops: [...trunk.slice(0, span), join(trunk[span - 1], boxes.get(to))] });
    }
  }
  return { columns, boxes, routes };
}

function join(left, right) {
  left.after.push(right);
  right.before.push(left);
  return right;
}

/** Moves each slot towards its neighbours on one side. Slots that would overlap move as a block. */
function settle(column, side) {
  for (const slot of column) {
    const near = side ? slot[side] : [];
    if (near.length) slot.y = near.reduce((sum, other) => sum + other.y, 0) / near.length;
  }
  column.sort((one, other) => one.y - other.y);
  const blocks = [];
  let stacked = 0;
  for (const slot of column) {
    slot.offset = stacked + slot.height / 2;
    stacked += slot.height + GAP.row;
    let block = { slots: [slot], shift: slot.y - slot.offset };
    while (blocks.length && blocks.at(-1).shift > block.shift) {
      const above = blocks.pop();
      const slots = above.slots.concat(block.slots);
      block = { slots, shift: (above.shift * above.slots.length + block.shift * block.slots.length) / slots.length };
    }
    blocks.push(block);
  }
  for (const { slots, shift } of blocks) for (const slot of slots) slot.y = shift + slot.offset;
}
