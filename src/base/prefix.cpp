#include "base/prefix.h"

#include <bit>

#include "base/text.h"

namespace hornbill {
namespace {

std::optional<unsigned> length_of_netmask(const Address& mask) {
    const auto bits = static_cast<std::uint32_t>(mask.low);
    if (mask.version != 4 || std::countl_one(bits) != std::popcount(bits)) return std::nullopt;
    return std::popcount(bits);
}

}  // namespace

std::optional<Prefix> parse_prefix(std::string_view text) {
    const auto [base, size, is_network] = cut(text, '/');
    const std::optional<Address> address = parse_address(trim(base));
    if (!address) return std::nullopt;
    const unsigned bits = address->version == 4 ? 32 : 128;
    std::optional<unsigned> length = is_network ? parse_integer<unsigned>(size) : bits;
    if (const auto mask = length || bits != 32 ? std::nullopt : parse_address(size))
        length = length_of_netmask(*mask);
    if (!length || *length > bits) return std::nullopt;
    return Prefix{address->with_low_bits(bits - *length, false), bits - *length};
}

}  // namespace hornbill
