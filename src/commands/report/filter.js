// The filter box's language: words that must all occur, "whole values", and -exclusions.

// Values are kept one to a line, so a whole value is one between two line ends.
function searchable(value) {
  if (value === null || typeof value !== "object") return `\n${asText(value).toLowerCase()}\n`;
  return Object.values(value).map(searchable).join("");
}

function parseFilter(text) {
  const terms = [...text.toLowerCase().matchAll(/(-?)(?:"([^"]*)("?)|(\S+))/g)];
  return terms
    .map(([, minus, quoted, closed, word]) => ({
      isWanted: !minus,
      text: closed ? `\n${quoted}\n` : (quoted ?? word),
    }))
    .filter((term) => term.text.trim() && term.text !== "-");
}

const satisfies = (terms, ...texts) =>
  terms.every((term) => texts.some((text) => text.includes(term.text)) === term.isWanted);

// The signature with those of its flows and pairs of hosts that match, if any does.
function narrow(signature, terms, allFlows) {
  const flows = signature.flows.map(([index]) => allFlows[index]);
  if (terms.length === 0) return { signature, flows, pairs: signature.pairs };

  const { message, category, gid, sid, severity, blocked } = signature;
  signature.text ??= searchable([
    message,
    category,
    sid,
    `${gid}:${sid}`,
    levelOf(severity),
    blocked ? "blocked" : "",
  ]);
  // Without the alerts' own words, or a flow would match for another signature that it raised.
  const textOf = (flow) =>
    (flow.text ??= searchable(flow.records.map((r) => ({ ...r, alert: "" }))));
  const matching = flows.filter((flow) => satisfies(terms, signature.text, textOf(flow)));

  // A pair that has flows on the page is judged by them, and any other by its addresses.
  const joins = (flow, hosts) => hosts.every((host) => textOf(flow).includes(searchable(host)));
  const pairs = signature.pairs.filter((pair) => {
    const hosts = pair.slice(0, 2);
    if (flows.some((flow) => joins(flow, hosts)))
      return matching.some((flow) => joins(flow, hosts));
    return satisfies(terms, signature.text, searchable(hosts));
  });
  return matching.length + pairs.length > 0 ? { signature, flows: matching, pairs } : undefined;
}
