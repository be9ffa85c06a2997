// The card of past jobs, which has the failed and aborted ones too.

const RUN_TONES = { built: "fresh", aborted: "waiting", failed: "failing" };

function runsCard(model, runs) {
  const outcome = ({ name, count: offenders, warn }) =>
    line(
      stateLabel(offenders === 0 ? "fresh" : warn ? "stale" : "failing", offenders === 0 ? "passed" : count(offenders, "row")),
      el("span.name", name),
    );
  const rows = (verb, counts) => {
    const known = counts.filter((each) => each !== null);
    return known.length > 0 && line(`${verb} ${number(known.reduce((sum, each) => sum + each))}`);
  };
  const cells = (run) => {
    const transform = model.transforms.find(({ name }) => name === run.transform);
    return [
      [
        line(transform ? link(transform) : el("span.name", run.transform)),
        note([moment(run.started_at), run.seconds !== null && ` · ${duration(run.seconds)}`]),
      ],
      [line(stateLabel(RUN_TONES[run.status], run.status)), note(run.error ?? run.error_kind)],
      run.reason,
      [
        rows("read", run.inputs.map((input) => input.rows_read)),
        rows("wrote", run.outputs.map((output) => output.rows)),
      ],
      run.checks.map(outcome),
    ];
  };
  const table = pagedTable(["Transform", "Ended", "Why", "Rows", "Checks"], runs.toReversed(), 10, cells);
  return runs.length > 0 && card("runs", "Runs", el("span.quiet", "newest first"), table);
}
