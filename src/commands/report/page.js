// The page as a whole: what the filter finds, where it is shown, and what the user can do.

const data = JSON.parse(byId("data").textContent);
const model = readModel(data);
const TABS = { alerts: alertsTab, hosts: hostsTab, files: filesTab, names: namesTab };
const TOTALS = new Map(Object.values(TABS).map((tab) => [tab, tab.total()]));
const ROWS_AT_ONCE = 100;

let tabName = "alerts";
let pickedBar;
let found;
const rowKeys = new WeakMap();
const timeline = new Timeline(data.timeline, (start) => {
  pickedBar = start === pickedBar ? undefined : start;
  refresh();
});

function find() {
  const filter = new Filter(byId("filter").value);
  const isInBar = ({ time }) => timeline.startOf(time) === pickedBar;
  const inBar = (things) => (pickedBar === undefined ? things : things.filter(isInBar));
  const atAnyTime = filter.select("alert", model.alerts);
  const alerts = inBar(atAnyTime);
  const hosts = alertsByHost(alerts);
  if (pickedBar === undefined)
    for (const host of filter.select("host", model.hosts)) hosts.set(host, hosts.get(host) ?? []);
  hosts.delete(model.hostAt(""));
  const [files, requests] = [model.files, model.requests].map((all) =>
    filter.select("item", inBar(all)),
  );
  const isNarrowed = pickedBar !== undefined || filter.terms.length > 0;
  return { filter, isNarrowed, atAnyTime, alerts, hosts, files, requests };
}

function refresh() {
  // The focus would go with the row that has it.
  const focused = document.activeElement;
  const focusedKey = rowKeys.get(focused.closest(".row"));

  found = find();
  timeline.draw(found.atAnyTime, pickedBar);
  fill(byId("period"), pickedBar !== undefined && `${moment(pickedBar)} ×`);
  byId("period").hidden = pickedBar === undefined;
  showTotals();
  showAlertRankings(found.alerts);
  showTab();

  if (focused === document.body || focused.checkVisibility()) return;
  const row = [...document.querySelectorAll(".row")].find((r) => rowKeys.get(r) === focusedKey);
  (row?.firstChild ?? byId("filter")).focus();
}

function showTotals() {
  const { totals } = data;
  const highOf = (alerts) => sum(alerts, ({ signature }) => signature.level === "high");
  const share = (part, whole) => [
    number(part),
    part < whole && make("small", ` of ${number(whole)}`),
  ];
  const figures = { Alerts: share(found.alerts.length, totals.alerts) };
  figures["High severity"] = share(highOf(found.alerts), (model.high ??= highOf(model.alerts)));
  if (totals.flows > 0)
    Object.assign(figures, {
      "All flows": number(totals.flows),
      "All traffic": size(totals.bytes),
    });
  fill(
    byId("totals"),
    Object.entries(figures).map(([name, text]) => make("div", make("dt", name), make("dd", text))),
  );
  for (const [name, tab] of Object.entries(TABS))
    fill(byId(`${name}-count`), number(tab.count(found)));
}

function showTab() {
  for (const each of byId("tabs").children) each.ariaPressed = each.value === tabName;
  document.body.dataset.tab = tabName;
  const tab = TABS[tabName] ?? alertsTab;
  const rows = tab.rows(found);
  const view = (row) => {
    const element = tab.view(row, found.filter, rows.length === 1);
    rowKeys.set(element, row.key);
    return element;
  };
  fill(byId("list"), rows.length > 0 ? paged("div", rows, view, ROWS_AT_ONCE) : emptyView(tab));
  fill(byId("matches"), describeMatches(tab, rows));
  byId("order").hidden = tab !== alertsTab;
  fill(byId("csv"), tab === alertsTab ? "Indicators as CSV" : "CSV").hidden = rows.length === 0;
  byId("csv").onclick = () => downloadCsv(tab.csv.name, tab.csv.table(found, rows));
  saveState();
}

function describeMatches(tab, rows) {
  const all = counted(TOTALS.get(tab), tab.noun);
  const matches = found.isNarrowed ? `${number(tab.count(found))} of ${all}` : all;
  if (tab !== alertsTab) return matches;
  const hasWords = found.filter.terms.some((term) => term.has);
  const bare = hasWords ? sum(model.alerts, (alert) => !alert.record) : 0;
  return phrases(
    `${matches} in ${counted(rows.length, "signature")}`,
    bare > 0 ? `${number(bare)} have no record on the page, so only their rows were searched` : "",
  );
}

function emptyView(tab) {
  if (TOTALS.get(tab) === 0) {
    const isBlind = tab === alertsTab && data.blindness.length > 0;
    const caution = isBlind && " That is no all-clear: see the top of the page.";
    return make("p.empty", `There are no ${tab.noun}s in this log.`, caution);
  }
  const elsewhere = Object.entries(TABS)
    .filter(([, other]) => other.count(found) > 0)
    .map(([name, other]) =>
      button("button.link", counted(other.count(found), other.noun), () => openTab(name)),
    );
  const hint =
    elsewhere.length === 0 &&
    /(^|[\s-])[a-z_.]+:(?!\/)/i.test(byId("filter").value) &&
    " The keywords are host: (an address, network, name or MAC), sid:, flow: and severity:" +
      " (high, medium or low).";
  return make(
    "p.empty",
    `No ${tab.noun} on this page matches.`,
    hint,
    elsewhere.length > 0 && " See",
    elsewhere,
  );
}

function openTab(name) {
  tabName = name;
  showTab();
  byId("tabs").querySelector("[aria-pressed=true]").focus();
}

function showAlertsOf(query) {
  byId("filter").value = query;
  byId("filter").focus({ preventScroll: true });
  tabName = "alerts";
  refresh();
  byId("lists").scrollIntoView({ block: "nearest" });
}

// The address holds the state, so that it survives a reload and can be passed on.
function saveState() {
  const state = [
    ["filter", byId("filter").value],
    ["tab", tabName === "alerts" ? "" : tabName],
    ["order", byId("order").selectedIndex > 0 ? byId("order").value : ""],
    ["time", pickedBar],
  ];
  const query = new URLSearchParams(state.filter(([, value]) => isPresent(value)));
  history.replaceState(null, "", `#${query}`);
}

function restoreState() {
  const state = new URLSearchParams(location.hash.slice(1));
  const oneOf = (choices, name) =>
    [...choices].find((c) => c.value === state.get(name)) ?? choices[0];
  byId("filter").value = state.get("filter") ?? "";
  tabName = oneOf(byId("tabs").children, "tab").value;
  oneOf(byId("order").options, "order").selected = true;
  pickedBar = /^\d{1,12}$/.test(state.get("time")) ? Number(state.get("time")) : undefined;
  refresh();
}

function showCoverage({ blindness, faults, gaps }) {
  const GAPS_AT_FIRST = 3;
  const list = (selector, texts) =>
    texts.length > 0 &&
    make(
      selector,
      texts.map((t) => make("li", t)),
    );
  const lesser = [...faults, ...gaps];
  const shown = Math.max(
    faults.length,
    lesser.length > GAPS_AT_FIRST + 1 ? GAPS_AT_FIRST : lesser.length,
  );
  const rest = lesser.slice(shown);
  const card = byId("coverage");
  card.classList.add(blindness.length > 0 ? "high" : lesser.length > 0 ? "medium" : "clear");
  if (blindness.length + lesser.length === 0)
    return fill(card, make("p", "The run counted nothing that it could not inspect."));
  fill(
    card,
    make("h2", blindness.length > 0 ? "This is not an all-clear" : "What was not seen"),
    list("ul.blindness", blindness),
    list("ul", lesser.slice(0, shown)),
    rest.length > 0 && disclosure("details", `${rest.length} more`, () => list("ul", rest)),
  );
}

function showSurroundings() {
  const {
    logs,
    timeline: { bars, earliest, latest },
  } = data;
  const source = logs.length === 1 ? logs[0] : counted(logs.length, "log");
  document.title = visible(`Hornbill report: ${source}`);
  const span = bars.length > 0 ? `${period(earliest, latest)} UTC` : undefined;
  fill(byId("scope"), phrases(source, span, data.rules));
  byId("timeline").classList.toggle("flat", model.alerts.length === 0);
  showCoverage(data);
  showLogRankings(data.rankings);
  const always = "Of flows without an alert, it has the hosts, files and names, but no records.";
  fill(
    byId("left-out"),
    [...data.faults, ...data.omissions, always].map((text) => make("li", text)),
  );
  fill(
    byId("origin"),
    `Made by Hornbill ${data.version} from ${logs.join(", ")}. Times are in UTC. `,
    "Names, users and software are what the traffic claims. ",
    "The carve commands need the capture and the options of a Hornbill run that gave this log.",
  );
}

function listen() {
  let typing;
  const filter = byId("filter");
  filter.oninput = () => {
    clearTimeout(typing);
    // A large log would hold up the typing.
    typing = setTimeout(refresh, model.alerts.length > 50_000 ? 400 : 120);
  };
  filter.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    clearTimeout(typing);
    refresh();
  };
  for (const each of byId("tabs").children) each.onclick = () => openTab(each.value);
  byId("order").onchange = showTab;
  byId("period").onclick = () => {
    pickedBar = undefined;
    refresh();
  };
  byId("theme").onclick = () => {
    const root = document.documentElement;
    const isDark = getComputedStyle(root).colorScheme === "dark";
    root.dataset.theme = isDark ? "light" : "dark";
  };
  document.onkeydown = (event) => {
    if (event.key === "/" && event.target !== filter) {
      event.preventDefault();
      filter.focus();
    } else if (event.key === "Escape" && (filter.value || pickedBar !== undefined)) {
      pickedBar = undefined;
      filter.value = "";
      refresh();
    }
  };
  window.onhashchange = restoreState;
  // The browser does not count a row under the sticky toolbar as out of sight.
  document.addEventListener("focusin", ({ target }) => {
    if (!byId("list").contains(target) || !target.matches(":focus-visible")) return;
    const covered =
      byId("toolbar").getBoundingClientRect().bottom - target.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, -covered);
  });
}

showSurroundings();
listen();
restoreState();
