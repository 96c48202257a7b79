// Addresses and networks, however they are written.

// As EVE has a name: in lower case, a MAC with colons, and an IPv6 address in full.
function canonical(name) {
  const url = `http://[${name}]`;
  if (/^(\w\w-){5}\w\w$/.test(name)) return name.toLowerCase().replaceAll("-", ":");
  if (!/^[\da-f.]*:[\da-f:.]+$/i.test(name) || !URL.canParse(url)) return name.toLowerCase();
  const halves = new URL(url).hostname.slice(1, -1).split("::");
  const [head, tail = []] = halves.map((half) => half.split(":").filter(isPresent));
  const zeros = Array(8 - head.length - tail.length).fill("");
  return [...head, ...zeros, ...tail].map((group) => group.padStart(4, "0")).join(":");
}

// A string of 32 or 128 binary digits, if it is an address.
function bitsOf(text) {
  const address = canonical(text);
  const spelt = (separator, base, width) =>
    address
      .split(separator)
      .map((part) => parseInt(part, base).toString(2).padStart(width, "0"))
      .join("");
  if (/^(\d{1,3}\.){3}\d{1,3}$/.test(address)) return spelt(".", 10, 8);
  return /^([\da-f]{4}:){7}[\da-f]{4}$/.test(address) ? spelt(":", 16, 16) : undefined;
}

const isNetwork = (text) => /^[^/]+\/\d+$/.test(text) && bitsOf(text.split("/")[0]) !== undefined;

// A test for hosts.
function isInNetwork(network) {
  const [address, length] = network.split("/");
  const bits = bitsOf(address);
  const prefix = bits.slice(0, Number(length));
  return (host) =>
    (host.bits ??= bitsOf(host.address) ?? "").length === bits.length &&
    host.bits.startsWith(prefix);
}
