// The list of signatures. Each opens to its alerts, and an alert to its records.

const tagsOf = ({ blocked, decrypted }) =>
  [blocked && "blocked", decrypted && "decrypted"].filter(Boolean);
const tagsView = (thing, filter) => tagsOf(thing).map((tag) => make("span.tag", filter.mark(tag)));
const claimOf = ({ value, sources }) =>
  sources.every((source) => source.endsWith("attempt")) ? `${value} (attempt)` : value;
const identityOf = (host) =>
  (host.identity ??= visible(phrases(...factsOf(host, "name", "user", "mac").map(claimOf))));
const endsOf = ({ source, sourcePort, destination, destinationPort }) =>
  `${endpoint(source.address, sourcePort)} → ${endpoint(destination.address, destinationPort)}`;
const subjectOf = ({ protocol, name, url, file }) =>
  phrases(url.startsWith(protocol) ? "" : protocol, url || name, url.includes(file) ? "" : file);
const ruleOf = ({ gid, sid }) => (gid === 1 ? `${sid}` : `${gid}:${sid}`);
const frameOf = ({ frame, isLocated, capture }) =>
  phrases(frame === null ? undefined : `${isLocated ? "frame" : "packet"} ${frame}`, capture);

// What the filter searches. Each is made when it is first needed.
const signatureText = (signature) =>
  lines(signature.message, signature.category, `${signature.gid}:${signature.sid}`);
const alertSubject = (alert) =>
  (alert.subject ??= lines(subjectOf(alert), tagsOf(alert), alert.capture));
const alertNumbers = (alert) =>
  (alert.numbers ??= lines(moment(alert.time), endsOf(alert), alert.flow?.id, frameOf(alert)));

// [[label, text], ...] of all that an alert's row shows or opens to.
function placesOf(alert) {
  const records = (alert.flow?.records ?? []).filter((record) => record.type !== "alert");
  if (alert.record) records.unshift(alert.record);
  return [
    ["alert", phrases(subjectOf(alert), ...tagsOf(alert))],
    ["alert", words(moment(alert.time), endsOf(alert))],
    ...[alert.source, alert.destination].map((host) => [host.address, identityOf(host)]),
    ["packet", frameOf(alert)],
    ["flow_id", alert.flow?.id],
    ...records.flatMap((record) => record.fields),
    ...records.map((record) => [record.type, words(record.clock, describe(record.json))]),
  ];
}

const levelView = (severity, filter) =>
  severity === Infinity
    ? make("span.key.none.figure", "–")
    : make(`span.key.${levelOf(severity)}`, filter.mark(levelOf(severity)));

function filterButton(label, query) {
  const element = button("button.value", label, () => showAlertsOf(query));
  element.title = visible(`Filter by ${query}`);
  return element;
}

const hostButton = (host, filter) =>
  filterButton(filter.mark(host.address), `host:${host.address}`);

// The two ends, and who they are.
function partiesView({ source, destination }, filter) {
  const view = (host) => make("span", hostButton(host, filter), " ", filter.mark(identityOf(host)));
  return source.address && make("p.parties", view(source), make("span", " → "), view(destination));
}

function alertView(alert, filter, isOpen) {
  const cells = [moment(alert.time), endsOf(alert), subjectOf(alert)];
  const summary = [
    make("span.time", filter.mark(cells[0])),
    make("span.ends", filter.mark(cells[1])),
    tagsView(alert, filter),
    make("span.gist.quiet", filter.mark(cells[2])),
    filter.whyView(lines(words(...cells), tagsOf(alert), signatureText(alert.signature)), () =>
      placesOf(alert),
    ),
  ];
  const body = () =>
    make(
      "div.records",
      make("div.heading", partiesView(alert, filter), make("p.quiet", filter.mark(frameOf(alert)))),
      evidenceView(alert, filter),
      carveView(alert),
    );
  return disclosure("details.alert", summary, body, isOpen);
}

// Those between the same two hosts, the most first.
function pairsOf(alerts) {
  return [...Map.groupBy(alerts, ({ source }) => source).values()]
    .flatMap((from) => [...Map.groupBy(from, ({ destination }) => destination).values()])
    .sort((a, b) => b.length - a.length);
}

function signatureBody({ signature, alerts }, pairs, filter) {
  const pairView = (pair) =>
    make(
      "div",
      make(
        "span",
        hostButton(pair[0].source, filter),
        " → ",
        hostButton(pair[0].destination, filter),
      ),
      make("span.quiet.figure", `×${number(pair.length)}`),
    );
  const view = (alert) => alertView(alert, filter, alert === alerts[0]);
  return make(
    "div.body",
    pairs.length > 1 && alerts.length > pairs.length && paged("div.pairs", pairs, pairView, 12),
    paged("div.alerts", alerts, view, 20),
    signature.leftOut > 0 &&
      make("p.note", `The log has ${counted(signature.leftOut, "more alert")} of this signature.`),
  );
}

function signatureView(group, filter, isOpen) {
  const { signature, alerts } = group;
  const pairs = pairsOf(alerts);
  const [{ source, destination }] = alerts;
  const isOnePair = pairs.length === 1;
  const ends = isOnePair && source.address ? `${source.address} → ${destination.address}` : "";
  const about = phrases(ruleOf(signature), signature.category, ends);
  const share = (tag) => {
    const count = sum(alerts, (alert) => alert[tag]);
    return count > 0 && make("span.tag", count < alerts.length && `${number(count)} `, tag);
  };
  const summary = [
    levelView(signature.severity, filter),
    make(
      "span.title",
      make("span.message", filter.mark(signature.message)),
      make(
        "span.quiet",
        filter.mark(about),
        !isOnePair && make("span.figure", ` · ${number(pairs.length)} pairs of hosts`),
        share("blocked"),
        share("decrypted"),
      ),
      filter.whyView(lines(signature.message, about), () => placesOf(alerts[0])),
    ),
    make("span.count.figure", number(alerts.length)),
  ];
  return disclosure(
    "details.row.signature",
    summary,
    () => signatureBody(group, pairs, filter),
    isOpen,
  );
}

const ORDERS = {
  severity: (a, b) =>
    a.signature.severity - b.signature.severity || b.alerts.length - a.alerts.length,
  frequent: (a, b) => b.alerts.length - a.alerts.length,
  rare: (a, b) => a.alerts.length - b.alerts.length,
  time: () => 0, // as they come
};

const alertsTab = {
  count: ({ alerts }) => alerts.length,
  rows: ({ alerts }) =>
    [...Map.groupBy(alerts, ({ signature }) => signature)]
      .map(([signature, its]) => ({ key: signature, signature, alerts: its }))
      .sort(ORDERS[byId("order").value]),
  view: signatureView,
  noun: "alert",
  total: () => model.alerts.length,
  csv: { name: "indicators", table: (found) => indicatorTable(found) },
};
