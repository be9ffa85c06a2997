// The cards that are tables: the next build, past builds, and a dataset's transactions and columns.

const line = (...parts) => el("div.line", parts);
const note = (text) => text && el("div.quiet", text);

function nextBuildCard(model, transforms) {
  const cells = (transform) => [
    [line(link(transform)), stateLabel(transform.state)],
    verdict(transform),
    transform.inputs.map((input) => plannedInput(model, input)),
  ];
  const table = pagedTable(["Transform", "Why", "What it would be told"], transforms, 8, cells);
  return transforms.length > 0 && card("next", "Next build", null, table);
}

function verdict({ state, reason, waitsFor }) {
  const upstream = waitsFor.join(", ");
  if (!reason) return upstream ? `runs if ${upstream} changes` : "nothing has changed";
  return [
    reason,
    note(state === "failing" && "It has require_incremental, and would not be incremental."),
    note(upstream && `${upstream} may be built first.`),
  ];
}

function plannedInput(model, { dataset, plan }) {
  if (!plan) return line(model.linkTo(dataset));
  const remarks = [
    plan.reason,
    plan.filesType !== plan.type && `${plan.filesType} as files`,
    plan.isSnapshotInput && "a snapshot input",
  ];
  const ranges = [`UNPROCESSED ${amount(plan.unprocessed)}`, `PROCESSED ${amount(plan.processed)}`, removedRows(plan)];
  return el(
    "div.entry",
    line(badge(plan.type), model.linkTo(dataset)),
    note(remarks.filter(Boolean).join("; ")),
    note(ranges.filter(Boolean).join(" · ")),
  );
}

function buildsCard(model, builds) {
  const read = (input) =>
    input.ranges.length ? [input.ranges.map(badge), amount(input)] : el("span.quiet", "not read");
  const told = (input) => el("div", line(badge(input.type), model.linkTo(input.dataset)), note(input.reason));
  const wrote = (output) =>
    el(
      "div.entry",
      line(output.mode && badge(output.mode), model.linkTo(output.dataset)),
      note([output.mode ? amount(output) : "untouched", output.transaction && `, transaction ${output.transaction}`]),
      note(removedRows(output)),
    );
  const cells = (build) => [
    [line(model.builder(build)), note(`${moment(build.at)} · ${duration(build.seconds)}`)],
    build.inputs.map((input) => el("div.entry.pair", told(input), el("div", line(read(input)), note(removedRows(input))))),
    build.outputs.map(wrote),
  ];
  const headers = ["Transform", el("div.pair", el("span", "Reported"), el("span", "Read")), "Written"];
  const table = pagedTable(headers, builds.toReversed(), 10, cells);
  return builds.length > 0 && card("builds", "Builds", el("span.quiet", "newest first"), table);
}

function transactionsCard(model, dataset) {
  const by = (txn) => (model.builds.has(txn.by) ? model.builder(model.builds.get(txn.by)) : txn.by);
  const cells = (txn) => [String(txn.id), badge(txn.type), effect(txn), moment(txn.at), by(txn)];
  const table = pagedTable(["Id", "Type", "Effect", "Committed", "By"], dataset.transactions.toReversed(), 10, cells);
  return (
    dataset.transactions.length > 0 && card("transactions", "Transactions", el("span.quiet", "newest first"), table)
  );
}

function columnsCard({ columns = [] }) {
  const list = (page) =>
    el(
      "dl",
      page.map(([name, type]) => el("div", el("dt", name), el("dd.quiet", type))),
    );
  return columns.length > 0 && card("columns", "Columns", null, paged(columns, 60, list));
}
