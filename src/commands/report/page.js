// The page as a whole: totals, the list of signatures, rankings, and what ties them together.

const data = JSON.parse(byId("data").textContent);
const SIGNATURES_AT_ONCE = 100;
const RANKS_AT_FIRST = 6;

const ORDERS = {
  severity: () => 0, // as they come
  frequent: (a, b) => b.alerts - a.alerts,
  rare: (a, b) => a.alerts - b.alerts,
  time: (a, b) => a.earliest - b.earliest,
};

let pickedBar;
let unlisted = [];
const timeline = new Timeline(data.timeline, (start) =>
  pick(start === pickedBar ? undefined : start),
);

function pick(start) {
  pickedBar = start;
  refresh();
}

function filterBy(text) {
  byId("filter").value = text;
  refresh();
}

function filterButton(value) {
  const element = button("button.value", value, () => {
    filterBy(value.includes('"') ? value.replaceAll('"', " ") : `"${value}"`);
    byId("filter").focus({ preventScroll: true });
    byId("alerts").scrollIntoView({ block: "nearest" });
  });
  element.title = visible(value);
  return element;
}

function signatureBody({ signature, flows, pairs }) {
  const { alerts, gid, sid, severity } = signature;
  const inPairs = sum(signature.pairs, ([, , count]) => count);
  const inFlows = sum(signature.flows, ([, count]) => count);
  const hiddenFlows = signature.flows.length - flows.length;
  const pairsSayMore =
    inFlows < alerts || (signature.pairs.length > 1 && alerts > signature.pairs.length);
  const pairRow = ([source, destination, count]) =>
    make(
      "li",
      make("span", filterButton(source), " → ", filterButton(destination)),
      make("span.quiet", `×${number(count)}`),
    );
  return make(
    "div.body",
    make(
      "p.quiet",
      phrases(
        `Rule ${gid}:${sid}`,
        `severity ${severity}`,
        signature.bars.length > 0 ? period(signature.earliest, signature.latest) : undefined,
      ),
    ),
    pairsSayMore && make("ul.pairs", pairs.map(pairRow)),
    inPairs < alerts &&
      make(
        "p.note",
        `These counts lack ${counted(alerts - inPairs, "alert")}: there were too many pairs to follow.`,
      ),
    flows.map((flow, index) => flowView(flow, signature, index === 0)),
    hiddenFlows > 0 && make("p.note", `The filter hides ${counted(hiddenFlows, "flow")}.`),
    inFlows < alerts &&
      make(
        "p.note",
        `The flows of ${counted(alerts - inFlows, "alert")} are not on this page. ` +
          `Look in the log for signature_id ${sid}.`,
      ),
  );
}

function hostsOf({ pairs, alerts }) {
  const [source, destination] = pairs[0];
  if (pairs.length === 1) return source && `${source} → ${destination}`;
  const hasMore = sum(pairs, ([, , count]) => count) < alerts;
  return `${hasMore ? "over " : ""}${pairs.length} pairs of hosts`;
}

function signatureView(match, isOpen) {
  const { message, category, sid, severity, alerts, blocked } = match.signature;
  const level = levelOf(severity);
  const hosts = hostsOf(match.signature);
  const summary = [
    make(`span.key.${level}`, level),
    make(
      "span.title",
      make("span.message", message || `Signature ${sid}`),
      make(
        "span.quiet",
        phrases(
          message && sid,
          category,
          hosts,
          blocked ? `${number(blocked)} blocked` : undefined,
        ),
      ),
    ),
    make("span.count", number(alerts)),
  ];
  return disclosure("details.signature", summary, () => signatureBody(match), isOpen);
}

function listMore(isOpen = false) {
  const views = unlisted.splice(0, SIGNATURES_AT_ONCE).map((match) => signatureView(match, isOpen));
  byId("signatures").append(...views);
  fill(byId("more"), `Show more (${number(unlisted.length)} left)`).hidden = unlisted.length === 0;
  return views;
}

function refresh() {
  const terms = parseFilter(byId("filter").value);
  const matches = data.signatures.flatMap(
    (signature) => narrow(signature, terms, data.flows) ?? [],
  );
  timeline.draw(
    matches.map((match) => match.signature),
    pickedBar,
  );

  const isPicked = pickedBar !== undefined;
  const order = ORDERS[byId("order").value];
  unlisted = matches
    .filter(({ signature }) => !isPicked || signature.bars.some(([start]) => start === pickedBar))
    .sort((a, b) => order(a.signature, b.signature));
  fill(byId("period"), isPicked && `${moment(pickedBar)} ×`).hidden = !isPicked;

  const all = counted(data.signatures.length, "signature");
  const isNarrowed = isPicked || terms.length > 0;
  fill(
    byId("matches"),
    isNarrowed ? `${number(unlisted.length)} of ${all}, each counted in full` : all,
  );
  const nothing =
    data.alerts === 0
      ? "There are no alerts in this log."
      : "Nothing matches on this page, which has only the alerts' flows. The log may hold more.";
  fill(byId("signatures"), unlisted.length === 0 && make("p.empty", nothing));
  listMore(unlisted.length === 1);
}

function rankingView(title, unit, ranking, format, nameView = filterButton) {
  const { top, forgot, error } = ranking;
  if (top.length === 0) return undefined;
  const row = ([name, amount]) =>
    make(
      "li",
      nameView(name),
      make("span.quiet", format(amount)),
      bar("i", amount, top[0][1], "width"),
    );
  const list = make("ol");
  const ofAll = forgot ? "" : ` of ${number(ranking.size)}`;
  const more = ranking.size > top.length ? `Top ${top.length}${ofAll}` : `All ${top.length}`;
  let isWhole = true;
  const toggle = button("button.more", "", () => {
    isWhole = !isWhole;
    fill(list, top.slice(0, isWhole ? top.length : RANKS_AT_FIRST).map(row));
    fill(toggle, isWhole ? "Fewer" : more);
  });
  toggle.click();
  return make(
    "section.card.ranking",
    make("div.heading", make("h2", title), make("span.quiet", unit)),
    list,
    forgot &&
      make("p.note", `Too many to count exactly: each may be up to ${format(error)} higher.`),
    top.length > RANKS_AT_FIRST && toggle,
  );
}

function showSurroundings() {
  const {
    timeline: { bars, earliest, latest },
    rankings,
    logs,
    faults,
  } = data;
  const source = logs.length === 1 ? logs[0] : counted(logs.length, "log");
  document.title = visible(`Hornbill report: ${source}`);
  fill(
    byId("scope"),
    phrases(source, bars.length > 0 ? `${period(earliest, latest)} UTC` : undefined),
  );

  const high = sum(data.signatures, (s) => (levelOf(s.severity) === "high" ? s.alerts : 0));
  const totals = { Alerts: number(data.alerts), "High severity": number(high) };
  if (data.flowCount > 0)
    Object.assign(totals, { Flows: number(data.flowCount), Traffic: size(data.bytes) });
  totals.Records = number(data.records);
  fill(
    byId("totals"),
    Object.entries(totals).map(([name, text]) => make("div", make("dt", name), make("dd", text))),
  );

  const plain = (name) => make("span.value", name);
  fill(
    byId("rankings"),
    rankingView("Alert sources", "alerts", rankings.sources, number),
    rankingView("Alert destinations", "alerts", rankings.destinations, number),
    rankingView("Busiest hosts", "both ways", rankings.hosts, size),
    rankingView("Protocols", "flows", rankings.protocols, number, plain),
    rankingView("Names asked for", "DNS, HTTP, TLS", rankings.names, number),
    rankingView("Records", "by type", rankings.types, number, plain),
  );

  fill(byId("faults"), faults.join(" ")).hidden = faults.length === 0;
  const always = "Flows without an alert are counted, but their records are not on the page.";
  fill(
    byId("left-out"),
    [...faults, ...data.omissions, always].map((text) => make("li", text)),
  );
  fill(
    byId("origin"),
    `Made by Hornbill ${data.version} from ${logs.join(", ")}. Times are in UTC.`,
  );
}

function listen() {
  let typing;
  byId("filter").oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(refresh, 120);
  };
  byId("order").onchange = refresh;
  byId("more").onclick = () => listMore()[0].firstChild.focus();
  byId("period").onclick = () => {
    pick(undefined);
    byId("filter").focus();
  };
  byId("theme").onclick = () => {
    const root = document.documentElement;
    const isDark = getComputedStyle(root).colorScheme === "dark";
    root.dataset.theme = isDark ? "light" : "dark";
  };
  document.onkeydown = (event) => {
    if (event.key === "/" && event.target !== byId("filter")) {
      event.preventDefault();
      byId("filter").focus();
    } else if (event.key === "Escape" && (byId("filter").value || pickedBar !== undefined)) {
      pickedBar = undefined;
      filterBy("");
    }
  };
}

showSurroundings();
listen();
refresh();
