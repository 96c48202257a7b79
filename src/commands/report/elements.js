// Making elements, and putting values into words. The scripts of this folder become one module.

const byId = (id) => document.getElementById(id);

// A value from the log may be of any type, whatever the schema says.
const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));
const asList = (value) => (Array.isArray(value) ? value : []);

const isPresent = (value) => value !== undefined && value !== null && value !== "";
const joined = (separator, parts) => parts.filter(isPresent).map(asText).join(separator);
const words = (...parts) => joined(" ", parts);
const phrases = (...parts) => joined(" · ", parts);
const lines = (...parts) => visible(joined("\n", parts.flat()));

// Characters that hide or reorder text are spelt out, so that a name cannot pose as another.
const UNSEEN = /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const visible = (text) => text.replace(UNSEEN, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

// Left to itself, a right-to-left word takes the numbers and arrows beside it along (UAX #9).
const RIGHT_TO_LEFT =
  /([\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+)/u;

// The only way by which the log's text reaches the page: as text nodes.
function textNodes(value) {
  const isolated = (word) => Object.assign(document.createElement("bdi"), { textContent: word });
  return visible(asText(value))
    .split(RIGHT_TO_LEFT)
    .map((part, index) => (index % 2 ? isolated(part) : part));
}

function fill(parent, ...children) {
  const wanted = children.flat(Infinity).filter((child) => child !== false && isPresent(child));
  parent.replaceChildren(...wanted.flatMap((c) => (c instanceof Node ? c : textNodes(c))));
  return parent;
}

// make("span.quiet", "text", anotherElement)
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

function button(selector, label, action) {
  return Object.assign(make(selector, label), { type: "button", onclick: action });
}

// Its body is made when it is first opened, which keeps a page of thousands quick.
function disclosure(selector, summary, makeBody, isOpen = false) {
  const details = make(selector, make("summary", summary));
  const addBody = () => details.childElementCount === 1 && details.append(makeBody());
  details.addEventListener("toggle", addBody);
  details.open = isOpen;
  if (isOpen) addBody();
  return details;
}

// The views of the first items, and a button that adds more.
function paged(selector, items, view, step) {
  const list = make(selector);
  let shown = 0;
  const addSome = () => {
    const views = items.slice(shown, (shown += step)).map(view);
    more.before(...views);
    fill(more, `Show more (${number(items.length - shown)} left)`);
    if (shown >= items.length) more.remove();
    return views;
  };
  const more = button("button.more", "", () =>
    addSome()[0].querySelector("summary, button").focus(),
  );
  list.append(more);
  addSome();
  return list;
}

// `amount` of `most`, as a length.
function bar(selector, amount, most, dimension = "height") {
  if (!amount) return undefined;
  const element = make(selector);
  element.style[dimension] = `${(100 * amount) / most}%`;
  return element;
}

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const NUMBERS = new Intl.NumberFormat("en-US");
const number = (value) => NUMBERS.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function size(bytes) {
  if (!Number.isFinite(bytes)) return undefined;
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; bytes >= 999.5 && unit < units.length - 1; unit++) bytes /= 1000;
  return `${bytes.toFixed(unit > 0 && bytes < 99.95 ? 1 : 0)} ${units[unit]}`;
}

const DAY = 86400;
const iso = (seconds) => new Date(Math.round(seconds * 1000)).toISOString();
const date = (seconds) => iso(seconds).slice(0, 10);
const clock = (seconds) => iso(seconds).slice(11, 19);
const moment = (seconds) =>
  Number.isNaN(seconds) ? "" : iso(seconds).slice(0, 19).replace("T", " ");

function period(from, to) {
  if (from === to) return moment(from);
  return `${moment(from)} – ${date(from) === date(to) ? clock(to) : moment(to)}`;
}

function duration(seconds) {
  const units = [
    [DAY, "day"],
    [3600, "hour"],
    [60, "minute"],
    [1, "second"],
  ];
  const [length, name] = units.find(([length]) => seconds >= length);
  return counted(seconds / length, name);
}

const LEVELS = ["high", "medium", "low"];
const levelOf = (severity) => LEVELS[Math.min(Math.max(severity, 1), LEVELS.length) - 1];

function endpoint(address, port) {
  if (!isPresent(port)) return address || "?";
  return `${address.includes(":") ? `[${address}]` : address}:${port}`;
}
