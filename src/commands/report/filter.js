// The filter's language. Each term can judge an alert, a host, and an item: a file or a request.

function remembered(compute) {
  const results = new Map();
  return (key) => results.get(key) ?? results.set(key, compute(key)).get(key);
}

const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
// So that 192.0.2.8 is not found in 192.0.2.80.
const asWholeWords = (text) => `(?<![\\p{L}\\p{N}])${literally(text)}(?![\\p{L}\\p{N}]|\\.\\d)`;

// Reports and mails spell indicators so that they are no links.
const refanged = (text) =>
  text.replace(/\[(\.|:|:\/\/)\]|\((\.)\)/g, "$1$2").replace(/^hxxp/i, "http");

// It looks in what the page shows of a thing, opened or not.
function textTerm(text, source = literally(text)) {
  const pattern = new RegExp(source, "iu");
  const has = (shown) => pattern.test(shown);
  const fieldName = text.toLowerCase();
  const inRecord = (record) => has(record.text) || record.hasField(fieldName);
  const inSignature = remembered((signature) => has(signatureText(signature)));
  const inHost = remembered((host) => has(host.address) || has(identityOf(host)));
  const inFlow = remembered((flow) => flow.records.some((r) => r.type !== "alert" && inRecord(r)));
  // Spelling out the times and ports of all alerts is slow, and most words cannot be in them.
  const isNumeric = /^(?=.*\d)[\da-f\s:.[\]→-]+$|^(frame|packet)\b/i.test(text);
  return {
    source,
    has,
    fieldName,
    alert: (alert) =>
      inSignature(alert.signature) ||
      inHost(alert.source) ||
      inHost(alert.destination) ||
      has(alertSubject(alert)) ||
      (isNumeric && has(alertNumbers(alert))) ||
      (alert.record !== undefined && inRecord(alert.record)) ||
      (alert.flow?.records.length > 0 && inFlow(alert.flow)),
    host: (host) => has(hostText(host)),
    item: (item) => has(itemText(item)) || inHost(item.source) || inHost(item.destination),
  };
}

// A host is listed for its alerts anyway, so it need not be judged here.
function signatureTerm(marked, isWanted) {
  const alert = ({ signature }) => isWanted(signature);
  const source = marked.map(asWholeWords).join("|");
  return { source, alert, host: () => false, item: (item) => alertsOn(item).some(alert) };
}

// By address, network, MAC or name; or by the name that was asked for, which is all a server has.
function hostTerm(typed) {
  const names = typed.map((name) => canonical(refanged(name)));
  model.hostsByName ??= Map.groupBy(
    model.hosts.flatMap((host) =>
      [host, ...factsOf(host, "name", "mac")].map((f) => [visible(f.address ?? f.value), host]),
    ),
    ([name]) => canonical(name),
  );
  const named = names.flatMap((name) => model.hostsByName.get(name) ?? []).map(([, host]) => host);
  const inNetworks = names.filter(isNetwork).flatMap((n) => model.hosts.filter(isInNetwork(n)));
  const hosts = new Set([...named, ...inNetworks]);
  const siteOf = ({ digests, name, url }) => (digests ? url.split(/[/:]+/)[1] : name);
  const joins = (thing) =>
    hosts.has(thing.source) || hosts.has(thing.destination) || names.includes(siteOf(thing));
  const source = [...names, ...named.map(({ address }) => address)].map(asWholeWords).join("|");
  return { source, hosts, alert: joins, item: joins, host: (host) => hosts.has(host) };
}

function flowTerm(ids) {
  const isIn = ({ flow }) => ids.includes(flow?.id);
  return { source: ids.map(asWholeWords).join("|"), alert: isIn, item: isIn, host: () => false };
}

function either(one, other) {
  const judge = (kind) => [kind, (thing) => one[kind](thing) || other[kind](thing)];
  return { ...one, ...Object.fromEntries(["alert", "host", "item"].map(judge)) };
}

const KEYWORDS = new Map(
  Object.entries({
    host: hostTerm,
    flow: flowTerm,
    sid: (ids) =>
      signatureTerm(
        ids.map((id) => id.replace(/^1:/, "")),
        ({ gid, sid }) => ids.includes(`${sid}`) || ids.includes(`${gid}:${sid}`),
      ),
    severity: (grades) =>
      signatureTerm(
        grades.map((grade) => levelOf(grade) ?? grade),
        ({ level, severity }) => grades.includes(level) || grades.includes(`${severity}`),
      ),
  }),
);

function parseTerm(quoted, word) {
  if (quoted !== undefined)
    return quoted.trim() ? textTerm(quoted, asWholeWords(quoted)) : undefined;
  // Not as text, or `low` would be in every `flow`.
  if (LEVELS.includes(word.toLowerCase())) word = `severity:${word}`;
  if (isNetwork(refanged(word))) return either(hostTerm([word]), textTerm(word));
  const [, keyword, list] = /^(\w+):(.*)/.exec(word.toLowerCase()) ?? [];
  if (KEYWORDS.has(keyword)) {
    const values = list.replaceAll('"', "").split(/[,;]/).filter(isPresent);
    return values.length > 0 ? KEYWORDS.get(keyword)(values) : undefined;
  }
  // The page puts these between values, so they come along with copied text.
  if (/^[-·→]$/.test(word)) return undefined;
  const meant = refanged(word);
  // An address is a whole word, or it would find its neighbours.
  const spellings = new Set([word, meant, bitsOf(meant) ? canonical(meant) : meant]);
  return textTerm(word, [...spellings].map(bitsOf(meant) ? asWholeWords : literally).join("|"));
}

class Filter {
  constructor(typed) {
    const text = visible(typed)
      .trim()
      .replace(/^hornbill carve .* --(flow|sid) (\d+).*/, "$1:$2");
    const parts = [...text.matchAll(/(-(?=\S))?(?:["“]([^"]*?)["”](?!\S)|(\w+:"[^"]*"|\S+))/g)];
    this.terms = parts.flatMap(([, minus, quoted, word]) => {
      const term = parseTerm(quoted, word);
      return term ? { ...term, isWanted: !minus } : [];
    });
    // Copied text may hold a minus or a "low" by chance, so it is also looked for as it stands.
    const isDoubtful = ([all]) => /^[-"]./.test(all) || LEVELS.includes(all.toLowerCase());
    this.phrase = parts.length > 1 && parts.some(isDoubtful) ? textTerm(text) : undefined;
    this.wanted = [this.phrase ?? [], this.terms.filter((term) => term.isWanted)].flat();
    const sources = this.wanted.map((term) => term.source);
    this.marks = sources.length > 0 ? new RegExp(`(${sources.join("|")})`, "iu") : undefined;
  }

  // `kind` is "alert", "host" or "item".
  select(kind, things) {
    let fitting = things;
    for (const { [kind]: finds, isWanted } of this.terms)
      fitting = fitting.filter(isWanted ? finds : (thing) => !finds(thing));
    if (!this.phrase) return fitting;
    const fits = new Set(fitting);
    return things.filter((thing) => fits.has(thing) || this.phrase[kind](thing));
  }

  mark(value) {
    const text = visible(asText(value));
    if (!this.marks) return text;
    return text.split(this.marks).map((part, index) => (index % 2 ? make("mark", part) : part));
  }

  markName(name) {
    const isWanted = this.wanted.some((term) => term.fieldName === name.toLowerCase());
    return isWanted ? make("mark", name) : name;
  }

  // Where the words are that `shown` lacks. `hidden` gives [label, text] of what a row opens to.
  whyView(shown, hidden) {
    const terms = this.wanted.filter((term) => term.has && !term.has(visible(shown)));
    if (terms.length === 0) return undefined;
    const places = hidden().map(([label, text]) => [label, visible(asText(text))]);
    const reasons = new Map();
    for (const term of terms) {
      const [label, text] =
        places.find(([name, value]) => term.has(value) || name.toLowerCase() === term.fieldName) ??
        [];
      if (label === undefined || reasons.has(label)) continue;
      const at = text.search(new RegExp(term.source, "iu"));
      const start = at > 40 ? at - 20 : 0;
      reasons.set(label, (start > 0 ? "…" : "") + text.slice(start, start + 200));
    }
    return [...reasons]
      .slice(0, 2)
      .map(([label, text]) =>
        make("span.why", make("b", this.markName(label)), " ", this.mark(text)),
      );
  }
}
