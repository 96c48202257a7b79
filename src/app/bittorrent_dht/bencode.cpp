#include "app/bittorrent_dht/bencode.h"

#include "base/text.h"

namespace hornbill::bittorrent_dht {
namespace {

// Passes over a string or an integer.
bool skip_scalar(Bytes& rest) {
    if (consume(rest, "i")) {
        const auto [digits, behind, found] = cut(rest, 'e');
        rest = behind;
        return found && parse_integer<std::int64_t>(digits);
    }
    const auto [digits, behind, found] = cut(rest, ':');
    const std::optional<std::size_t> size = parse_integer<std::size_t>(digits);
    rest = after(behind, size.value_or(0));
    return found && size && *size <= behind.size();
}

}  // namespace

Value Value::take(Bytes& bytes) {
    Bytes rest = bytes;
    std::size_t depth = 0;
    do {
        if (consume(rest, "l") || consume(rest, "d")) {
            ++depth;
        } else if (depth > 0 && consume(rest, "e")) {
            --depth;
        } else if (!skip_scalar(rest)) {
            bytes = {};
            return {};
        }
    } while (depth > 0);
    const Value value{first(bytes, bytes.size() - rest.size())};
    bytes = rest;
    return value;
}

std::optional<Bytes> Value::string() const {
    if (!present() || !is_digit(encoded_[0])) return std::nullopt;
    return cut(encoded_, ':').after;
}

std::optional<std::uint64_t> Value::number() const {
    return parse_integer<std::uint64_t>(inside('i'));
}

Value Value::operator[](Bytes key) const {
    for (Bytes members = inside('d'); !members.empty();) {
        const Value name = take(members);
        const Value value = take(members);
        if (name.string() == key) return value;
    }
    return {};
}

}  // namespace hornbill::bittorrent_dht
