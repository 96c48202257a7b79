// The rankings beside the list. Those of alerts follow the filter; the others are of the whole log.

const RANKS_AT_FIRST = 6;
const RANKS = 50;

// `top` is [[name, amount], ...], of `size` names in all.
function rankingView(title, unit, { top, size: all, forgot, error }, format, viewOfName) {
  if (top.length === 0) return undefined;
  const ranks = top.slice(0, RANKS);
  const row = ([name, amount]) =>
    make(
      "li",
      viewOfName(name),
      make("span.quiet.figure", format(amount)),
      bar("i", amount, top[0][1], "width"),
    );
  const list = make("ol");
  const ofAll = forgot ? "" : ` of ${number(all)}`;
  const more = all > ranks.length ? `Top ${ranks.length}${ofAll}` : `All ${ranks.length}`;
  let isWhole = true;
  const toggle = button("button.more", "", () => {
    isWhole = !isWhole;
    fill(list, ranks.slice(0, isWhole ? RANKS : RANKS_AT_FIRST).map(row));
    fill(toggle, isWhole ? "Fewer" : more);
  });
  toggle.click();
  return make(
    "section.card.ranking",
    make("div.heading", make("h2", title), make("span.quiet", unit)),
    list,
    forgot &&
      make("p.note", `Too many to count exactly: each may be up to ${format(error)} higher.`),
    ranks.length > RANKS_AT_FIRST && toggle,
  );
}

function rankedHost(host) {
  const name = factsOf(host, "name")[0]?.value;
  return filterButton(
    [host.address, name && make("span.quiet", ` ${name}`)],
    `host:${host.address}`,
  );
}

function showAlertRankings(alerts) {
  const view = (title, end) => {
    const counts = new Map();
    for (const { [end]: host } of alerts)
      if (host.address) counts.set(host, (counts.get(host) ?? 0) + 1);
    const top = [...counts].sort((a, b) => b[1] - a[1]);
    return rankingView(title, "alerts", { top, size: top.length }, number, rankedHost);
  };
  fill(
    byId("alert-rankings"),
    view("Alert sources", "source"),
    view("Alert destinations", "destination"),
  );
}

function showLogRankings({ hosts, protocols, names, types }) {
  const plain = (name) => make("span.value", name);
  const named = (name) => filterButton(name, name.includes('"') ? name : `"${name}"`);
  const addressed = (address) => rankedHost(model.hostAt(address));
  fill(
    byId("log-rankings"),
    rankingView("Busiest hosts", "whole log", hosts, size, addressed),
    rankingView("Names asked for", "whole log", names, number, named),
    rankingView("Flows by protocol", "whole log", protocols, number, plain),
    rankingView("Records by type", "whole log", types, number, plain),
  );
}
