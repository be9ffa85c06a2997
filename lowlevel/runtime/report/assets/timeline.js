// A dataset's transactions from left to right, and below them one lane for each consumer.

const MOST_BARS = 120;
const MOST_LABELS = 24;
// A bar that stands for many transactions takes the colour of the one that matters most to a consumer.
const TYPES = ["SNAPSHOT", "DELETE", "UPDATE", "APPEND"];
const PARTS = {
  earlier: "earlier view",
  processed: "processed",
  unprocessed: "unprocessed",
  held: "held back by limit",
};

function timelineLegend() {
  const key = (kind, text) => el("span.key", el(`i.${kind}`), text);
  const parts = Object.entries(PARTS).map(([part, text]) => key(part, text));
  return el(
    "div.legend",
    el(
      "span",
      TYPES.map((type) => key(type, type)),
    ),
    el("span", parts),
  );
}

/** `readings` are {transform, input}. Clicking a bar of many transactions zooms in on them. */
function timeline(dataset, readings) {
  const all = dataset.transactions;
  const box = el("div.timeline");
  const size = dataset.size ? `${amount(dataset.size)} · ${count(all.length, "transaction")}` : "not built yet";
  function show(shown) {
    const back = shown !== all && button("Show all", () => show(all));
    const title = el("div.title", link(dataset), el("small", size), back);
    const lanes = readings.filter(({ input }) => input.plan).map((reading) => lane(dataset, shown, reading));
    fill(box, el("div.row", title, all.length > 0 && el("div", bars(dataset, shown, show), axis(shown))), lanes);
  }
  show(all);
  return box;
}

function stretch(start, length, total) {
  // One transaction in 10,000 stays visible.
  return { left: `min(${(100 * start) / total}%, 100% - 5px)`, width: `max(${(100 * length) / total}%, 5px)` };
}

function bars(dataset, shown, zoom) {
  const length = Math.min(shown.length, MOST_BARS);
  const startOf = (index) => Math.floor((index * shown.length) / length);
  const groups = Array.from({ length }, (_, index) => shown.slice(startOf(index), startOf(index + 1)));
  const weigh = (group) => group.reduce((sum, txn) => sum + (txn.rows ?? txn.files), 0);
  const heaviest = Math.max(1, ...groups.map(weigh));
  const bar = (group, index) => {
    const type = TYPES.find((each) => group.some((txn) => txn.type === each));
    const height = `${16 + 84 * Math.sqrt(weigh(group) / heaviest)}%`;
    const style = stretch(startOf(index), group.length, shown.length);
    const isEarlier = group.at(-1).id <= dataset.viewAfter;
    const onclick = group.length > 1 ? () => zoom(group) : null;
    const column = el(`i.${type}${isEarlier ? ".dim" : ""}`, { style: { height } });
    return el(onclick ? "button.bar" : "div.bar", { style, title: describeBar(group), onclick }, column);
  };
  return el("div.bars", groups.map(bar));
}

function describeBar(group) {
  const [first, last] = [group[0], group.at(-1)];
  if (group.length === 1) return `Transaction ${first.id}: ${first.type}\n${effect(first)}\n${moment(first.at)}`;
  const byType = TYPES.map((type) => [type, group.filter((txn) => txn.type === type).length]);
  const mix = byType.filter(([, total]) => total).map(([type, total]) => `${number(total)} ${type}`);
  return `Transactions ${first.id} to ${last.id}: ${mix.join(", ")}\nFrom ${moment(first.at)}\nClick to zoom in`;
}

function effect(txn) {
  const removed = txn.removed && `${count(txn.removed, "file")} ${txn.type === "DELETE" ? "deleted" : "replaced"}`;
  return [txn.files && amount(txn), removed, removedRows(txn)].filter(Boolean).join(", ") || "no files";
}

function removedRows(change) {
  return change?.rowsRemoved > 0 && `${count(change.rowsRemoved, "row")} removed`;
}

function axis(shown) {
  if (shown.length > MOST_LABELS) {
    return el(
      "div.axis.ends",
      [shown[0], shown.at(-1)].map((txn) => el("span", `${txn.id} · ${moment(txn.at)}`)),
    );
  }
  return el(
    "div.axis",
    shown.map((txn) => el("span", String(txn.id))),
  );
}

function partOf(txn, dataset, plan) {
  if (txn.id <= dataset.viewAfter) return "earlier";
  if (txn.id <= plan.processedThrough) return "processed";
  return txn.id <= plan.through ? "unprocessed" : "held";
}

function lane(dataset, shown, { transform, input: { plan } }) {
  const runs = [];
  shown.forEach((txn, index) => {
    const part = partOf(txn, dataset, plan);
    if (runs.at(-1)?.part !== part) runs.push({ part, start: index, length: 0 });
    runs.at(-1).length++;
  });
  const segment = ({ part, start, length }) => {
    const [first, last] = [shown[start].id, shown[start + length - 1].id];
    const which = length === 1 ? `transaction ${first}` : `transactions ${first} to ${last}`;
    // The plan's sizes are those of whole ranges, which a zoomed lane may cut.
    const size = shown === dataset.transactions && plan[part];
    const title = `${PARTS[part]}: ${which}${size ? `, ${amount(size)}` : ""}`;
    const label = size &&
      length / shown.length > 0.07 && [briefAmount(size), plan.isSnapshotInput && ", as a snapshot input"];
    return el(`div.part.${part}`, { style: stretch(start, length, shown.length), title }, label);
  };
  const told = el("span", { title: plan.reason }, badge(plan.type));
  return el("div.row.lane", el("div.reader", link(transform), told), el("div.parts", runs.map(segment)));
}
