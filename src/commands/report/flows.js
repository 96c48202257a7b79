// A flow and its records: a line for each, which opens to every field.

const isPresent = (value) => value !== undefined && value !== null && value !== "";
const words = (...parts) => parts.filter(isPresent).map(asText).join(" ");
const phrases = (...parts) => parts.filter(isPresent).map(asText).join(" · ");
const sizeIfKnown = (bytes) => (Number.isFinite(bytes) ? size(bytes) : undefined);

// [["http.url", "/"], ...]
function fieldsOf(value, path = "") {
  if (value === null || typeof value !== "object") return [[path, asText(value)]];
  if (Array.isArray(value) && value.every((item) => typeof item !== "object"))
    return [[path, value.join(", ")]];
  return Object.entries(value).flatMap(([key, item]) =>
    fieldsOf(item, path ? `${path}.${key}` : key),
  );
}

function describeHttp(http) {
  const host = asText(http.url).startsWith("/") ? asText(http.hostname) : "";
  const status = isPresent(http.status) ? words("→", http.status) : undefined;
  return phrases(words(http.http_method, host + asText(http.url), status), http.http_user_agent);
}

function describeDns(dns) {
  const question = asList(dns.queries)[0] ?? dns;
  const asked = words(question.rrtype, question.rrname);
  if (dns.type === "request" || dns.type === "query") return asked;
  const answers = asList(dns.answers).map((answer) => answer?.rdata);
  return words(asked, "→", words(...answers) || dns.rcode);
}

function describeFlow(flow) {
  const way = (packets, bytes) =>
    words(packets, packets === 1 ? "packet," : "packets,", sizeIfKnown(bytes));
  return phrases(
    `${way(flow.pkts_toserver, flow.bytes_toserver)} to the server`,
    `${way(flow.pkts_toclient, flow.bytes_toclient)} back`,
    flow.state,
  );
}

const DESCRIBERS = new Map(
  Object.entries({
    alert: (alert) => phrases(alert.signature, alert.action === "blocked" ? "blocked" : undefined),
    http: describeHttp,
    dns: describeDns,
    mdns: describeDns,
    tls: (tls) => phrases(tls.sni, tls.version, tls.subject),
    fileinfo: (file) =>
      phrases(file.filename, sizeIfKnown(file.size), file.magic, file.sha256 ?? file.md5),
    flow: describeFlow,
  }),
);

function describe(type, record) {
  const body = record[asText(type)];
  if (body === null || typeof body !== "object") return "";
  const described = DESCRIBERS.get(type)?.(body);
  return (
    described ||
    phrases(
      ...fieldsOf(body)
        .slice(0, 6)
        .map(([key, text]) => `${key} ${text}`),
    )
  );
}

// Seconds since 1970, or NaN.
const timeOf = (record) =>
  Date.parse(asText(record.timestamp).replace(/([+-]\d\d)(\d\d)$/, "$1:$2")) / 1000;

function recordView(record, isOwn) {
  const type = record.event_type;
  const time = timeOf(record);
  const summary = [
    make("span.time", Number.isNaN(time) ? "" : iso(time).slice(11, 23)),
    make("span.type", type === "fileinfo" ? "file" : type),
    make("span.gist", describe(type, record)),
  ];
  // What the record is about comes before what all records have.
  const isTopic = ([key]) => key.startsWith(`${asText(type)}.`);
  const fields = () =>
    make(
      "dl.fields",
      fieldsOf(record)
        .sort((a, b) => isTopic(b) - isTopic(a))
        .flatMap(([key, text]) => [make("dt", key), make("dd", text)]),
    );
  return disclosure(isOwn ? "details.record.own" : "details.record", summary, fields);
}

function endpoint(address, port) {
  const text = asText(address ?? "?");
  if (!isPresent(port)) return text;
  return `${text.includes(":") ? `[${text}]` : text}:${asText(port)}`;
}

function flowView(flow, signature, isOpen) {
  const isOwn = ({ event_type, alert }) =>
    event_type === "alert" &&
    alert?.signature_id === signature.sid &&
    (alert.gid ?? 1) === signature.gid;
  const alert = flow.records.find(isOwn) ?? flow.records[0] ?? {};
  const time = timeOf(alert);
  const protocol = alert.app_proto === "failed" ? undefined : alert.app_proto;
  // An alert carries its own transaction, which in a long flow may not be among the records.
  const gistOf = (record) => ["http", "dns", "tls"].map((type) => describe(type, record));
  const gist = [alert, ...flow.records].flatMap(gistOf).find(isPresent);
  const summary = [
    make("span.time", Number.isNaN(time) ? "" : moment(time)),
    make(
      "span.ends",
      endpoint(alert.src_ip, alert.src_port),
      " → ",
      endpoint(alert.dest_ip, alert.dest_port),
    ),
    make("span.gist.quiet", phrases(protocol ?? alert.proto, gist)),
  ];
  const body = () =>
    make(
      "div.records",
      flow.records.map((record) => recordView(record, isOwn(record))),
      flow.leftOut > 0 &&
        make(
          "p.note",
          `Not shown: ${counted(flow.leftOut, "more record")}.`,
          isPresent(alert.flow_id) && words(" Look in the log for flow_id", alert.flow_id),
        ),
    );
  return disclosure("details.flow", summary, body, isOpen);
}
