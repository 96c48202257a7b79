#include "base/text.h"

#include <array>

#include "base/encoding.h"

namespace hornbill {

std::optional<std::uint64_t> parse_size(std::string_view text) {
    text = trim(text);
    double number = 0;
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
    if (error != std::errc{} || !is_digit(text.front())) return std::nullopt;

    struct Unit {
        std::string_view name;
        unsigned shift;
    };
    constexpr auto units = std::to_array<Unit>({{"", 0},
                                                {"b", 0},
                                                {"kb", 10},
                                                {"kib", 10},
                                                {"mb", 20},
                                                {"mib", 20},
                                                {"gb", 30},
                                                {"gib", 30}});
    const std::string name = lowercase(trim({end, text.end()}));
    const auto* unit = std::ranges::find(units, name, &Unit::name);
    if (unit == units.end()) return std::nullopt;
    const double bytes = number * static_cast<double>(std::uint64_t{1} << unit->shift);
    if (bytes >= 0x1p63) return std::nullopt;
    return static_cast<std::uint64_t>(bytes);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (Halves halves{{}, text, !trim(text).empty()}; halves.found;) {
        halves = cut(halves.after, separator);
        parts.push_back(trim(halves.before));
    }
    return parts;
}

std::string lowercase(std::string_view text) {
    std::string lower{text};
    std::ranges::transform(lower, lower.begin(), to_lower);
    return lower;
}

std::size_t utf8_length(std::string_view text) {
    if (text.empty()) return 0;
    const unsigned lead = octet(text[0]);
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
    if (text.size() < length) return 0;
    std::uint32_t code = lead & (0x7fU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((octet(byte) & 0xc0U) != 0x80) return 0;
        code = code << 6U | (octet(byte) & 0x3fU);
    }
    constexpr std::array<std::uint32_t, 5> lowest{0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < lowest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

namespace {

// The C1 controls; and those that end a line or reorder it (UAX #9), so that a program's name looks
// like a document's.
bool is_control(std::string_view character) {
    const auto is_in = [&](std::string_view low, std::string_view high) {
        return character >= low && character <= high;
    };
    return is_in("\xc2\x80", "\xc2\x9f") || is_in("\xe2\x80\xa8", "\xe2\x80\xae") ||
           is_in("\xe2\x81\xa6", "\xe2\x81\xa9");
}

}  // namespace

void append_printable(ByteBuffer& out, std::string_view text) {
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        if (is_printable(text[0]) || (length > 1 && !is_control(text.substr(0, length)))) {
            out.append(text.substr(0, length));
            text.remove_prefix(length);
        } else {
            out.append("\\x");
            append_hex(out, text.substr(0, 1));
            text.remove_prefix(1);
        }
    }
}

std::string printable(std::string_view text) {
    ByteBuffer safe;
    append_printable(safe, text);
    return std::string{safe.view()};
}

}  // namespace hornbill
