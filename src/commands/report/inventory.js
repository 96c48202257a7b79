// The lists of hosts, files, and names and URLs.

const FACT_NAMES = { name: "host name", user: "user", mac: "MAC", software: "software" };

// [[label, value], ...] of a file or a request.
const fieldsOfItem = (item) =>
  [
    ["name", item.name],
    ["URL", item.url],
    ["size", isPresent(item.bytes) ? counted(item.bytes, "byte") : ""],
    ["type", item.type],
    ...Object.entries(item.digests ?? {}),
    ["capture", item.capture],
  ].filter(([, value]) => isPresent(value));
const hostsOf = ({ source, destination }) => `${source.address} → ${destination.address}`;
const stateOf = (file) => (file.isWhole === 0 ? "incomplete" : undefined);
const aboutItem = (item) => phrases(moment(item.time), item.protocol, hostsOf(item), item.type);

// What the filter searches.
const hostText = (host) =>
  (host.text ??= lines(
    host.address,
    size(host.bytes),
    host.facts.flatMap((fact) => [claimOf(fact), words(fact.value, provenanceOf(fact))]),
  ));
const itemText = (item) =>
  (item.text ??= lines(
    aboutItem(item),
    fieldsOfItem(item).map(([, value]) => value),
    [size(item.bytes), stateOf(item), ...tagsOf(item), item.flow?.id],
  ));
const provenanceOf = ({ sources, time }) => phrases(sources.join(", "), moment(time));
const identitiesOf = (item) =>
  [item.source, item.destination].map((h) => [h.address, identityOf(h)]);

// The first few signatures of some alerts, each of which leads to them.
function raisedView(alerts, query, filter) {
  const view = ({ signature, alerts: its }) =>
    make(
      "div",
      levelView(signature.severity, filter),
      filterButton(signature.message, `${query} sid:${signature.sid}`),
      make("span.quiet.figure", `×${number(its.length)}`),
    );
  return alerts.length > 0 && paged("div.raised", alertsTab.rows({ alerts }), view, 8);
}

function hostView({ key: host, alerts, worst }, filter, isOpen) {
  const values = (...kinds) => phrases(...factsOf(host, ...kinds).map(claimOf));
  const [who, what] = [values("name", "user"), values("mac", "software")];
  const summary = [
    levelView(worst, filter),
    make(
      "span.title",
      make(
        "span",
        make("span.ends", filter.mark(host.address)),
        make("span.who", filter.mark(who)),
      ),
      make("span.quiet.gist", filter.mark(what)),
      filter.whyView(lines(host.address, who, what), () => [
        ...host.facts.map((fact) => [FACT_NAMES[fact.what], words(fact.value, provenanceOf(fact))]),
        ...(alerts.length > 0
          ? [["alert", alerts[0].signature.message], ...placesOf(alerts[0])]
          : []),
      ]),
    ),
    make("span.quiet.amount", host.bytes > 0 && size(host.bytes)),
    make("span.count.figure", alerts.length > 0 && number(alerts.length)),
  ];
  const factView = (fact) => [
    make("dt", FACT_NAMES[fact.what]),
    make("dd", filter.mark(fact.value), " ", make("span.quiet", filter.mark(provenanceOf(fact)))),
  ];
  const query = `host:${host.address}`;
  const body = () =>
    make(
      "div.body",
      host.facts.length > 0
        ? make("dl.fields", factsOf(host, ...Object.keys(FACT_NAMES)).map(factView))
        : make("p.note", "The log does not say who this is."),
      raisedView(alerts, query, filter),
      make(
        "p.note",
        filterButton(make("span.link", "Only this host's alerts, files and names"), query),
      ),
    );
  return disclosure("details.row.host", summary, body, isOpen);
}

function fileView({ key: file, alerts, worst }, filter, isOpen) {
  const title = (file.url.includes(file.name) ? file.url : file.name) || "(no name)";
  const about = phrases(aboutItem(file), stateOf(file));
  const summary = [
    levelView(worst, filter),
    make(
      "span.title",
      make("span.message", filter.mark(title)),
      make("span.quiet", filter.mark(about), tagsView(file, filter)),
      filter.whyView(lines(title, about), () => [...fieldsOfItem(file), ...identitiesOf(file)]),
    ),
    make("span.quiet.amount", filter.mark(size(file.bytes))),
  ];
  const hasDigest = Object.values(file.digests).some(isPresent);
  const body = () =>
    make(
      "div.body",
      partiesView(file, filter),
      fieldsView(fieldsOfItem(file), filter),
      !hasDigest &&
        make("p.note", "The log has no digest of it. A run with --extract-files gives one."),
      hasDigest &&
        !file.isWhole &&
        make("p.note", "Only a part of it was seen, so a search for its digest will find nothing."),
      raisedView(alerts, `flow:${file.flow?.id}`, filter),
      carveView(file),
    );
  return disclosure("details.row.file", summary, body, isOpen);
}

function nameView({ key: name, requests, worst }, filter, isOpen) {
  const distinct = (valueOf) => [...new Set(requests.map(valueOf))];
  const clients = distinct(({ source }) => source.address);
  const about = phrases(
    distinct(({ protocol }) => protocol).join(" "),
    clients.slice(0, 3).join(" "),
  );
  const summary = [
    levelView(worst, filter),
    make(
      "span.title",
      make("span.message", filter.mark(name)),
      make(
        "span.quiet",
        filter.mark(about),
        clients.length > 3 && make("span.figure", ` and ${number(clients.length - 3)} more`),
        tagsView({ decrypted: requests.some(({ decrypted }) => decrypted) }, filter),
      ),
      filter.whyView(lines(name, about), () => [
        ["request", aboutItem(requests[0])],
        ...identitiesOf(requests[0]),
      ]),
    ),
    make("span.count.figure", number(sum(requests, ({ count }) => count))),
  ];
  const view = (request) =>
    disclosure(
      "details.alert",
      [
        make("span.time", filter.mark(moment(request.time))),
        make("span.ends", filter.mark(hostsOf(request))),
        make("span.gist.quiet", filter.mark(request.protocol)),
        request.count > 1 && make("span.quiet.figure", `first of ${number(request.count)}`),
      ],
      () =>
        make(
          "div.records",
          partiesView(request, filter),
          raisedView(alertsOn(request), `flow:${request.flow?.id}`, filter),
          carveView(request),
        ),
      request === requests[0],
    );
  const body = () => make("div.body", paged("div", requests, view, 20));
  return disclosure("details.row.name", summary, body, isOpen);
}

const withAlerts = (key, alerts) => ({ key, alerts, worst: worstOf(alerts) });
// Infinity less Infinity is NaN, which lets the next test decide.
const byWorst = (a, b) => a.worst - b.worst;

const hostsTab = {
  count: ({ hosts }) => hosts.size,
  rows({ hosts, filter }) {
    const isNamed = ({ key }) => filter.wanted.some((term) => term.hosts?.has(key));
    return [...hosts]
      .map(([host, alerts]) => withAlerts(host, alerts))
      .sort(
        (a, b) =>
          isNamed(b) - isNamed(a) ||
          byWorst(a, b) ||
          b.alerts.length - a.alerts.length ||
          (identityOf(b.key) !== "") - (identityOf(a.key) !== "") ||
          b.key.bytes - a.key.bytes,
      );
  },
  view: hostView,
  noun: "host",
  total: () => model.hosts.length,
  csv: { name: "hosts", table: (found, rows) => hostTable(rows) },
};

const filesTab = {
  count: ({ files }) => files.length,
  rows: ({ files }) =>
    files.map((file) => withAlerts(file, alertsOn(file))).sort((a, b) => byWorst(a, b) || 0),
  view: fileView,
  noun: "file",
  total: () => model.files.length,
  csv: { name: "files", table: (found, rows) => fileTable(rows) },
};

const namesTab = {
  count: ({ requests }) => new Set(requests.map(askedIn)).size,
  rows: ({ requests }) =>
    [...Map.groupBy(requests, askedIn)]
      .map(([name, its]) => ({ ...withAlerts(name, its.flatMap(alertsOn)), requests: its }))
      .sort((a, b) => byWorst(a, b) || 0),
  view: nameView,
  noun: "name",
  total: () => namesTab.count(model),
  csv: { name: "names", table: (found, rows) => nameTable(rows) },
};
