// Making elements, and putting values into words. The scripts of this folder become one module.

const byId = (id) => document.getElementById(id);

// A value from the log may be of any type, whatever the schema says.
const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));
const asList = (value) => (Array.isArray(value) ? value : []);

// Characters that hide or reorder text are spelt out, so that a name cannot pose as another.
const UNSEEN = /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const visible = (text) => text.replace(UNSEEN, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

// The only way by which the log's text reaches the page: as text nodes.
function fill(parent, ...children) {
  const nodes = children.flat().filter((child) => child !== false && child !== undefined);
  parent.replaceChildren(...nodes.map((c) => (c instanceof Node ? c : visible(asText(c)))));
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

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const NUMBERS = new Intl.NumberFormat("en-US");
const number = (value) => NUMBERS.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; bytes >= 999.5 && unit < units.length - 1; unit++) bytes /= 1000;
  return `${bytes.toFixed(unit > 0 && bytes < 99.95 ? 1 : 0)} ${units[unit]}`;
}

const DAY = 86400;
const iso = (seconds) => new Date(seconds * 1000).toISOString();
const date = (seconds) => iso(seconds).slice(0, 10);
const clock = (seconds) => iso(seconds).slice(11, 19);
const moment = (seconds) => `${date(seconds)} ${clock(seconds)}`;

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
