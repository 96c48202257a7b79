// The whole records of a flow: a line for each, which opens to every field.

// Seconds since 1970, or NaN.
const secondsOf = (timestamp) =>
  Date.parse(asText(timestamp).replace(/([+-]\d\d)(\d\d)$/, "$1:$2")) / 1000;

// [["http.url", "/"], ...]
function fieldsOf(value, path = "") {
  if (value === null || typeof value !== "object") return [[path, asText(value)]];
  if (Array.isArray(value) && value.every((item) => typeof item !== "object"))
    return [[path, value.map(asText).join(", ")]];
  return Object.entries(value).flatMap(([key, item]) =>
    fieldsOf(item, path ? `${path}.${key}` : key),
  );
}

function describeHttp(http, record) {
  const scheme = record.decrypted === true ? "https://" : "";
  const host = asText(http.url).startsWith("/") ? scheme + asText(http.hostname) : "";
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
    words(packets, packets === 1 ? "packet," : "packets,", size(bytes));
  const seconds = secondsOf(flow.end) - secondsOf(flow.start);
  return phrases(
    Number.isNaN(seconds) ? undefined : `ends after ${number(seconds)} s`,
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
      phrases(file.filename, size(file.size), file.magic, file.sha256 ?? file.md5),
    flow: describeFlow,
  }),
);

function describe(record) {
  const type = record.event_type;
  const body = record[asText(type)];
  if (body === null || typeof body !== "object") return "";
  const described = DESCRIBERS.get(type)?.(body, record);
  return (
    described ||
    phrases(
      ...fieldsOf(body)
        .slice(0, 6)
        .map(([key, text]) => `${key} ${text}`),
    )
  );
}

class WholeRecord {
  #text;
  #names;

  constructor(line, transaction, json) {
    Object.assign(this, { line, transaction, json });
    this.type = json.event_type === "fileinfo" ? "file" : asText(json.event_type);
  }

  // A flow record's own time is that of a timeout, so it is placed at the flow's last packet.
  get time() {
    const end = this.type === "flow" ? this.json.flow?.end : undefined;
    return secondsOf(end ?? this.json.timestamp);
  }

  get clock() {
    return Number.isNaN(this.time) ? "" : iso(this.time).slice(11, 23);
  }

  // What the record is about comes before what all records have.
  get fields() {
    const topic = `${asText(this.json.event_type)}.`;
    const isTopic = ([name]) => name.startsWith(topic);
    return fieldsOf(this.json).sort((a, b) => isTopic(b) - isTopic(a));
  }

  get text() {
    const values = () => fieldsOf(this.json).map(([, value]) => value);
    return (this.#text ??= lines(words(this.clock, this.type, describe(this.json)), values()));
  }

  hasField(name) {
    this.#names ??= `\n${lines(fieldsOf(this.json).map(([each]) => each)).toLowerCase()}\n`;
    return this.#names.includes(`\n${name}\n`);
  }
}

function recordView(record, filter) {
  const summary = [
    make("span.time", filter.mark(record.clock)),
    make("span.type", record.type),
    make("span.gist", filter.mark(describe(record.json))),
  ];
  return disclosure("details.record", summary, () => fieldsView(record.fields, filter));
}

function fieldsView(fields, filter) {
  const view = ([name, value]) => [
    make("dt", filter.markName(name)),
    make("dd", filter.mark(value)),
  ];
  return make("dl.fields", fields.filter(([, value]) => value !== undefined).map(view));
}

// The alert's own record and transaction, and then the rest of its flow.
function evidenceView(alert, filter) {
  const { record, flow, transaction } = alert;
  const isOwn = (each) =>
    transaction !== null && each.transaction === transaction && each.type !== "alert";
  const others = (flow?.records ?? []).filter((each) => each !== record);
  const own = [...(record ? [record] : []), ...others.filter(isOwn)];
  const rest = others.filter((each) => !isOwn(each)).sort((a, b) => a.time - b.time);
  const view = (each) => recordView(each, filter);
  const where = flow ? `flow_id ${flow.id}` : `signature_id ${alert.signature.sid}`;
  return [
    own.length > 0 && make("div.own", own.map(view)),
    rest.length > 0 && [make("p.label", "Also in this flow"), paged("div.rest", rest, view, 100)],
    !record && make("p.note", `This alert's record is not on the page. The log has it: ${where}.`),
    record &&
      flow?.leftOut > 0 &&
      make("p.note", `Not shown: ${counted(flow.leftOut, "more record")} with ${where}.`),
  ];
}

// One word for a POSIX shell. Between single quotes, only a single quote is special.
function shellWord(text) {
  if (/^[\w./][\w./:@%+,-]*$/.test(text)) return text;
  const inOctal = (byte) => `\\${byte.toString(8).padStart(3, "0")}`;
  const spelt = (c) => `'$'${[...new TextEncoder().encode(c)].map(inOctal).join("")}''`;
  return `'${text.replaceAll("'", "'\\''").replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spelt)}'`;
}

function carveView({ flow, capture, signature }) {
  // Hornbill would not know another engine's flow IDs.
  const [option, id] = data.isForeign ? ["sid", signature?.sid] : ["flow", flow?.id];
  if (!/^\d+$/.test(id)) return undefined;
  const source = data.capture || capture || flow?.alerts[0]?.capture;
  const command = make(
    "code",
    `hornbill carve -r ${source ? shellWord(source) : "CAPTURE"} --${option} ${id}`,
    ` -o ${option}-${id}.pcapng`,
  );
  const copy = button("button.copy", "Copy", async () => {
    getSelection().selectAllChildren(command);
    // Where the clipboard is refused, the selection is left for the keyboard.
    const copying = navigator.clipboard?.writeText(command.textContent);
    fill(copy, (await copying?.then(() => "Copied").catch(() => undefined)) ?? "Selected");
  });
  return make("p.carve", command, copy);
}
