// What the filter has found, as tables to download.

function csvCell(value) {
  const text = visible(asText(value)).replace(/[\t\r\n]/g, (c) => JSON.stringify(c).slice(1, -1));
  // Spreadsheets take these for the start of a formula. Some split a cell at semicolons first.
  const inert = text.replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function downloadCsv(name, table) {
  // Without the byte order mark, Excel does not read UTF-8.
  const text = ["\ufeff", ...table.map((row) => `${row.map(csvCell).join(",")}\r\n`)];
  const href = URL.createObjectURL(new Blob(text, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
}

const utc = (time) => (Number.isNaN(time) ? "" : iso(time));
const worstLevel = (alerts) => (alerts.length > 0 ? levelOf(worstOf(alerts)) : "");

// RFC 1918 and 4193, and loopback, link-local, multicast and broadcast addresses.
const LOCAL_IPV4 = /^(0|10|127|22[4-9]|23\d|255|169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\./;
const LOCAL_IPV6 = /^(f[c-f][0-9a-f]{2}:|[0:]+1?$)/i;

// An end of an alert is not always to blame. MISP's `to_ids` tells --ioc to pass over these types.
const BYSTANDERS = ["local address", "DNS server"];

function addressIndicator({ address }, port) {
  if (LOCAL_IPV4.test(address) || LOCAL_IPV6.test(address)) return ["local address", address];
  return [port === 53 ? "DNS server" : "address", address];
}

function indicatorTable({ alerts }) {
  const files = Map.groupBy(model.files, ({ flow }) => flow);
  const indicators = new Map();
  for (const alert of alerts) {
    // The digest of a part of a file is that of no file, and an empty file is everywhere.
    const ownFiles = ((alert.flow && files.get(alert.flow)) ?? []).filter(
      (file) => file.isWhole && file.bytes !== 0 && isOfTransaction(alert, file.transaction),
    );
    const pairs = [
      addressIndicator(alert.source, alert.sourcePort),
      addressIndicator(alert.destination, alert.destinationPort),
      ["domain", /^[\d.]+$|:/.test(alert.name) ? "" : alert.name],
      ["url", alert.url],
      ...ownFiles.flatMap((file) => Object.entries(file.digests)),
    ];
    for (const [type, value] of pairs.filter(([, each]) => each)) {
      const key = `${type} ${value}`;
      if (!indicators.has(key)) indicators.set(key, { type, value, raised: new Set() });
      indicators.get(key).raised.add(alert);
    }
  }
  const row = ({ type, value, raised }) => {
    const its = [...raised];
    const severity = worstOf(its);
    const { sid, message, level } = its.find((a) => a.signature.severity === severity).signature;
    const seen = [its[0], its.at(-1)].map(({ time }) => utc(time));
    const toIds = BYSTANDERS.includes(type) ? 0 : 1;
    return [value, type, toIds, its.length, level, ...seen, sid, message];
  };
  return [
    "indicator type to_ids alerts severity first_seen last_seen sid signature".split(" "),
    ...[...indicators.values()].sort((a, b) => a.type.localeCompare(b.type, "en")).map(row),
  ];
}

const hostTable = (rows) => [
  ["address", "name", "user", "mac", "software", "bytes", "alerts", "severity"],
  ...rows.map(({ key: host, alerts }) => [
    host.address,
    ...Object.keys(FACT_NAMES).map((kind) => phrases(...factsOf(host, kind).map(claimOf))),
    host.bytes,
    alerts.length,
    worstLevel(alerts),
  ]),
];

const fileTable = (rows) => [
  "time source destination protocol name url size type sha256 sha1 md5 complete severity".split(
    " ",
  ),
  ...rows.map(({ key: file, alerts }) => [
    utc(file.time),
    file.source.address,
    file.destination.address,
    file.protocol,
    file.name,
    file.url,
    file.bytes,
    file.type,
    ...Object.values(file.digests),
    file.isWhole ? "yes" : "no",
    worstLevel(alerts),
  ]),
];

const nameTable = (rows) => [
  ["first_seen", "client", "server", "protocol", "name", "url", "requests", "severity"],
  ...rows
    .flatMap(({ requests }) => requests)
    .map((request) => [
      utc(request.time),
      request.source.address,
      request.destination.address,
      request.protocol,
      request.name,
      request.url,
      request.count,
      worstLevel(alertsOn(request)),
    ]),
];
