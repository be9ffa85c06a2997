// Links the facts into a graph, and shows the view that the address or the search box asks for.

function linkUp(facts) {
  // A transform goes by its first output, since two may share a name but never an output.
  const node = (kind, key, name, more) => {
    const href = `#${kind}=${encodeURIComponent(key)}`;
    return { ...more, kind, name, href, sources: [], targets: [], readings: [] };
  };
  const datasets = new Map(facts.datasets.map((each) => [each.path, node("dataset", each.path, each.path, each)]));
  const transforms = facts.transforms.map((each) => node("transform", each.outputs[0], each.name, each));
  const graph = new Set();
  for (const transform of transforms) {
    transform.sources = [...new Set(transform.inputs.map((input) => datasets.get(input.dataset)))];
    transform.targets = transform.outputs.map((path) => datasets.get(path));
    for (const input of transform.inputs) datasets.get(input.dataset).readings.push({ transform, input });
    for (const source of transform.sources) source.targets.push(transform);
    for (const target of transform.targets) Object.assign(target, { sources: [transform], state: transform.state });
    for (const each of [...transform.sources, transform, ...transform.targets]) graph.add(each);
  }
  const makerOf = (build) => build.outputs.map((output) => datasets.get(output.dataset)?.sources[0]).find(Boolean);
  return {
    datasets: [...datasets.values()],
    transforms,
    graph: [...graph],
    builds: new Map(facts.builds.map((build) => [build.id, build])),
    runs: facts.runs,
    linkTo: (path) => (datasets.has(path) ? link(datasets.get(path)) : el("span.name", path)),
    makerOf,
    builder: (build) => (makerOf(build) ? link({ ...makerOf(build), name: build.transform }) : build.transform),
  };
}

function timelinesCard(datasets, isShown = () => true) {
  const draw = (page) => page.map((dataset) => timeline(dataset, dataset.readings.filter(isShown)));
  return datasets.length > 0 && card("timelines", "Timelines", timelineLegend(), paged(datasets, 10, draw));
}

/** Everything, or all that concerns the nodes that a search found. */
function overview(model, found) {
  const has = (node) => !found || found.includes(node);
  const urgency = ({ readings }) =>
    readings.some(({ input }) => input.plan?.hasChanged) ? 0 : readings.length ? 1 : 2;
  const datasets = model.datasets.filter((dataset) => has(dataset) || dataset.targets.some(has));
  const transforms = new Set(model.transforms.filter((transform) => has(transform) || transform.targets.some(has)));
  const order = Object.keys(STATES);
  const pending = [...transforms].filter(({ state }) => state !== "fresh");
  return [
    found?.length === 0 && el("p.empty", "No dataset or transform has that in its name."),
    found?.length !== 0 && lineageCard(model.graph, found),
    timelinesCard(datasets.sort((one, other) => urgency(one) - urgency(other))),
    nextBuildCard(
      model,
      pending.sort((one, other) => order.indexOf(one.state) - order.indexOf(other.state)),
    ),
    buildsCard(
      model,
      [...model.builds.values()].filter((build) => !found || transforms.has(model.makerOf(build))),
    ),
    runsCard(model, found ? runsOf(model, [...transforms]) : model.runs),
  ];
}

function datasetView(model, dataset) {
  const touches = (build) => [...build.inputs, ...build.outputs].some((each) => each.dataset === dataset.name);
  const about = dataset.size && `${amount(dataset.size)} · ${bytes(dataset.size.bytes)} · on ${dataset.branch}`;
  return [
    crumb(dataset, about),
    model.graph.includes(dataset) && lineageCard(model.graph, [dataset]),
    timelinesCard([dataset]),
    transactionsCard(model, dataset),
    columnsCard(dataset),
    buildsCard(model, [...model.builds.values()].filter(touches)),
  ];
}

function transformView(model, transform) {
  return [
    crumb(transform),
    lineageCard(model.graph, [transform]),
    nextBuildCard(model, [transform]),
    timelinesCard(transform.sources, (reading) => reading.transform === transform),
    buildsCard(
      model,
      [...model.builds.values()].filter((build) => model.makerOf(build) === transform),
    ),
    runsCard(model, runsOf(model, [transform])),
  ];
}

function runsOf(model, transforms) {
  const names = new Set(transforms.map(({ name }) => name));
  return model.runs.filter((run) => names.has(run.transform));
}

function crumb(node, about) {
  const state = node.state && stateLabel(node.state);
  return el("nav", el("a", { href: "#" }, "← Overview"), el("h2.name", node.name), state, el("span.quiet", about));
}

function start(facts) {
  const model = linkUp(facts);
  const nodes = [...model.datasets, ...model.transforms];
  const search = document.getElementById("search");
  const main = document.querySelector("main");

  function show() {
    const text = search.value.trim().toLowerCase();
    const address = new URLSearchParams(location.hash.slice(1)).toString();
    const chosen = !text && nodes.find((node) => new URLSearchParams(node.href.slice(1)).toString() === address);
    const found = text ? nodes.filter((node) => node.name.toLowerCase().includes(text)) : null;
    const view = chosen?.kind === "dataset" ? datasetView : transformView;
    fill(main, chosen ? view(model, chosen) : overview(model, found));
  }
  search.oninput = show;
  window.onpopstate = () => {
    search.value = "";
    show();
    window.scrollTo(0, 0);
  };

  document.title = `${facts.project} · lowlevel report`;
  const totals = [count(model.datasets.length, "dataset"), count(model.transforms.length, "transform")];
  const states = Object.keys(STATES).map((state) => {
    const total = model.transforms.filter((transform) => transform.state === state).length;
    return total > 0 && stateLabel(state, `${number(total)} ${STATES[state]}`);
  });
  fill(document.getElementById("project"), facts.project);
  fill(document.getElementById("about"), [facts.branch, ...totals, moment(facts.at)].join(" · "));
  fill(document.getElementById("states"), states);
  show();
}

start(JSON.parse(document.getElementById("facts").textContent));
