#include "decode/prefix_map.h"

#include <fmt/core.h>

#include "base/text.h"

namespace hornbill {
namespace {

std::optional<Prefix> parse_prefix(std::string_view text) {
    const Halves halves = cut(text, '/');
    const std::optional<Address> address = parse_address(halves.before);
    if (!address) return std::nullopt;
    const unsigned size = address->version == 4 ? 32 : 128;
    const std::optional<unsigned> length =
        halves.found ? parse_integer<unsigned>(halves.after) : size;
    if (!length || *length > size) return std::nullopt;
    return Prefix{without_host_bits(*address, size - *length), size - *length};
}

constexpr std::uint64_t clear_low_bits(std::uint64_t word, unsigned count) {
    return count >= 64 ? 0 : word >> count << count;
}

}  // namespace

std::vector<Prefix> read_prefixes(const Setting& list) {
    std::vector<Prefix> prefixes;
    for (const std::string& item : list.texts()) {
        for (const std::string_view text : split(item, ',')) {
            const std::optional<Prefix> prefix = parse_prefix(text);
            if (!prefix) list.refuse(fmt::format("\"{}\" is not an address or a network", text));
            prefixes.push_back(*prefix);
        }
    }
    return prefixes;
}

Address without_host_bits(Address address, unsigned host_bits) {
    address.low = clear_low_bits(address.low, host_bits);
    if (host_bits > 64) address.high = clear_low_bits(address.high, host_bits - 64);
    return address;
}

}  // namespace hornbill
