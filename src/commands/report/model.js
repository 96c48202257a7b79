// The page's data as objects that refer to each other. Times are in seconds, or NaN.

function readModel({ timeline, alerts: alertTable, facts, inventory, evidence, rankings }) {
  const timeAt = (since) => (since === null ? NaN : (timeline.earliest * 1000 + since) / 1000);
  const finder = (map, create) => (key) => map.get(key) ?? map.set(key, create(key)).get(key);
  const hosts = new Map();
  const hostAt = finder(hosts, (address) => ({ address: visible(address), facts: [], bytes: 0 }));
  const knownFlow = finder(new Map(), (id) => ({ id, alerts: [], records: [], leftOut: 0 }));
  const flowOf = (id) => (isPresent(id) ? knownFlow(asText(id)) : undefined);
  const links = { timeAt, hostAt, flowOf };

  const records = new Map();
  for (const [line, transaction, json] of evidence.records) {
    records.set(line, new WholeRecord(line, transaction, json));
    flowOf(json.flow_id)?.records.push(records.get(line));
  }
  for (const [id, count] of evidence.leftOut) flowOf(id).leftOut = count;
  for (const [address, bytes] of rankings.hosts.top) hostAt(address).bytes = bytes;
  for (const [address, what, source, value, since] of facts)
    addFact(hostAt(address), { what, value, sources: [source], time: timeAt(since) });

  const model = { ...readAlerts(alertTable, records, links), ...readInventory(inventory, links) };
  nameAlertsAfterTheirFlows(model.requests);

  return { ...model, hostAt, hosts: [...hosts.values()].filter(({ address }) => address) };
}

function addFact(host, fact) {
  const same = host.facts.find(
    ({ what, value }) => what === fact.what && value.toLowerCase() === fact.value.toLowerCase(),
  );
  if (!same) return host.facts.push(fact);
  // That someone tried says nothing once they have succeeded.
  if (!same.sources.some((source) => fact.sources[0].startsWith(source)))
    same.sources.push(...fact.sources);
  same.time = Math.min(same.time, fact.time);
}

function readAlerts({ texts, signatures: signatureRows, rows }, records, links) {
  const signatures = signatureRows.map(([gid, sid, severity, message, category, total]) => ({
    gid,
    sid,
    severity,
    level: levelOf(severity),
    message: texts[message] || `Signature ${sid}`,
    category: texts[category],
    leftOut: total,
  }));
  const alerts = rows.map((row) => {
    const [line, since, signature, source, sourcePort, destination, destinationPort] = row;
    const [protocol, flow, transaction, capture, frame, name, url, file] = row.slice(7);
    const [blocked, decrypted, isLocated] = row.slice(15);
    return {
      time: links.timeAt(since),
      signature: signatures[signature],
      source: links.hostAt(texts[source]),
      sourcePort,
      destination: links.hostAt(texts[destination]),
      destinationPort,
      protocol: texts[protocol],
      flow: links.flowOf(flow),
      transaction,
      capture: texts[capture],
      frame,
      name: texts[name],
      url: texts[url],
      file: texts[file],
      blocked,
      decrypted,
      isLocated,
      record: records.get(line),
    };
  });
  for (const alert of alerts.sort(byTime)) {
    alert.flow?.alerts.push(alert);
    alert.signature.leftOut--;
  }
  return { signatures, alerts };
}

function readInventory({ texts, files, requests }, links) {
  const read = ([since, flow, capture, decrypted, source, destination, protocol, name, url]) => ({
    time: links.timeAt(since),
    flow: links.flowOf(flow),
    capture: texts[capture],
    decrypted,
    source: links.hostAt(texts[source]),
    destination: links.hostAt(texts[destination]),
    protocol: texts[protocol],
    name: texts[name],
    url: texts[url],
  });
  const readFile = (row) => {
    const [transaction, bytes, type, sha256, sha1, md5, isWhole] = row.slice(9);
    const digests = { sha256: texts[sha256], sha1: texts[sha1], md5: texts[md5] };
    return Object.assign(read(row), { transaction, bytes, type: texts[type], digests, isWhole });
  };
  return {
    files: files.map(readFile).sort(byTime),
    requests: requests.map((row) => Object.assign(read(row), { count: row[9] })).sort(byTime),
  };
}

// An alert on raw payload quotes no request. If its flow asked for only one thing, that was it.
function nameAlertsAfterTheirFlows(requests) {
  const alerted = requests.filter(({ flow }) => flow?.alerts.length > 0);
  for (const [flow, [{ name, url }, ...others]] of Map.groupBy(alerted, ({ flow }) => flow)) {
    const isOnly = (key, value) => others.every((other) => other[key] === value);
    const asked = { name: isOnly("name", name) ? name : "", url: isOnly("url", url) ? url : "" };
    for (const alert of flow.alerts) if (!alert.name && !alert.url) Object.assign(alert, asked);
  }
}

const byTime = (a, b) => (a.time || 0) - (b.time || 0);
const factsOf = (host, ...kinds) =>
  kinds.flatMap((k) => host.facts.filter(({ what }) => what === k));

// Where either side names no transaction, it may be the same.
const isOfTransaction = (alert, transaction) =>
  !isPresent(transaction) || (alert.transaction ?? transaction) === transaction;
const askedIn = ({ name, url }) => url || name;

// The alerts on a file or a request: those of its flow, less those that are about something else.
function alertsOn(item) {
  const isOnFile = (alert) => isOfTransaction(alert, item.transaction);
  const isOnRequest = (alert) => ["", item.name, item.url].includes(askedIn(alert));
  return (item.flow?.alerts ?? []).filter(item.digests ? isOnFile : isOnRequest);
}

// The worst of some alerts' severities, or Infinity.
const worstOf = (alerts) =>
  alerts.reduce((worst, alert) => Math.min(worst, alert.signature.severity), Infinity);

// [[host, [alert, ...]], ...]: an alert counts for both its ends.
function alertsByHost(alerts) {
  const groups = new Map();
  const add = (host, alert) => groups.get(host)?.push(alert) ?? groups.set(host, [alert]);
  for (const alert of alerts) {
    add(alert.source, alert);
    if (alert.destination !== alert.source) add(alert.destination, alert);
  }
  return groups;
}
