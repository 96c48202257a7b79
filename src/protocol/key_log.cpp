#include "protocol/key_log.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/encoding.h"
#include "base/text.h"

namespace hornbill {
namespace {

// By `Secret::Kind`.
constexpr auto secret_labels = std::to_array<Bytes>({
    "CLIENT_RANDOM",
    "CLIENT_EARLY_TRAFFIC_SECRET",
    "CLIENT_HANDSHAKE_TRAFFIC_SECRET",
    "SERVER_HANDSHAKE_TRAFFIC_SECRET",
    "CLIENT_TRAFFIC_SECRET_0",
    "SERVER_TRAFFIC_SECRET_0",
});
// These protect no records, or follow from the others.
constexpr auto needless_label_starts =
    std::to_array<Bytes>({"#", "EXPORTER_SECRET", "EARLY_EXPORTER_", "ECH_",
                          "CLIENT_TRAFFIC_SECRET_N", "SERVER_TRAFFIC_SECRET_N"});
constexpr std::size_t longest_key_line = 1024;

// Digits and letters are too well mixed for a branch to be foreseen.
constexpr auto digit_values = [] {
    std::array<std::uint8_t, 256> values{};
    for (std::size_t c = 0; c < values.size(); ++c)
        values[c] = static_cast<std::uint8_t>(hex_value(static_cast<char>(c)).value_or(0xff));
    return values;
}();

bool decode_digits(Bytes digits, std::span<char> bytes) {
    if (digits.size() != 2 * bytes.size()) return false;
    unsigned all = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        const unsigned high = digit_values[octet(digits[2 * at])];
        const unsigned low = digit_values[octet(digits[(2 * at) + 1])];
        bytes[at] = static_cast<char>(high << 4U | low);
        all |= high | low;
    }
    return all < 16;
}

std::optional<KeyLine> parse_key_line(Bytes text) {
    text = trim(text);
    const Bytes label{text.begin(), std::ranges::find_if(text, is_space)};
    const auto* known = std::ranges::find_if(
        secret_labels, [&](Bytes each) { return each == label || equals_nocase(each, label); });
    if (known == secret_labels.end()) return std::nullopt;

    const Bytes numbers = trim(after(text, label.size()));
    const Bytes random = first(numbers, 2 * KeyLine::random_size);
    const Bytes spaced = after(numbers, random.size());
    const Bytes secret = trim(spaced);
    KeyLine line;
    line.secret.kind = static_cast<Secret::Kind>(known - secret_labels.begin());
    const bool is_short = secret.size() == 64 && line.secret.kind != Secret::Kind::master;
    line.secret.size = is_short ? 32 : 48;
    if (secret.size() == spaced.size() || !decode_digits(random, line.random) ||
        !decode_digits(secret, std::span{line.secret.bytes}.first(line.secret.size)))
        return std::nullopt;
    return line;
}

// What is left of UTF-16 or a byte order mark is the ASCII that a secret is written in. That holds
// too where logs of several encodings have been joined, and after the hole that rotation may leave.
bool is_ascii_text(char c) { return c != '\0' && octet(c) < 0x80; }

void append_ascii(std::string& line, Bytes bytes) {
    for (const char c : bytes)
        if (is_ascii_text(c) && line.size() < longest_key_line) line += c;
}

bool is_needless(Bytes line) {
    return line.empty() || std::ranges::any_of(needless_label_starts, [&](Bytes start) {
               return starts_with_nocase(line, start);
           });
}

}  // namespace

std::string KeyLine::text() const {
    ByteBuffer line;
    line.append(secret_labels[static_cast<std::size_t>(secret.kind)]);
    for (const Bytes number : {connection(), secret.view()}) {
        line.append(' ');
        append_hex(line, number);
    }
    line.append('\n');
    return std::string{line.view()};
}

std::vector<KeyLine> KeyLogReader::read(Bytes bytes) {
    std::vector<KeyLine> found;
    while (!bytes.empty()) {
        const Halves fed = cut(bytes, '\n');
        for (Halves line{{}, fed.before, true}; line.found;) {
            line = cut(line.after, '\r');
            if (line.found || fed.found) {
                take(line.before, found);
            } else {
                append_ascii(unfinished_, line.before);
            }
        }
        line_feeds_ += fed.found ? 1 : 0;
        bytes = fed.after;
    }
    secrets_ += found.size();
    return found;
}

void KeyLogReader::take(Bytes line, std::vector<KeyLine>& found) {
    if (unfinished_.empty() && is_needless(line)) return;
    std::optional<KeyLine> parsed;
    if (unfinished_.empty() && line.size() <= longest_key_line) parsed = parse_key_line(line);
    if (!parsed) {
        append_ascii(unfinished_, line);
        parsed = parse_key_line(unfinished_);
    }
    if (parsed) {
        found.push_back(*parsed);
    } else if (!is_needless(trim(unfinished_)) && bad_lines_++ == 0) {
        first_bad_line_ = line_feeds_ + 1;
    }
    unfinished_.clear();
}

std::vector<KeyLine> KeyLogReader::peek() const {
    const std::optional<KeyLine> line = parse_key_line(unfinished_);
    return line ? std::vector{*line} : std::vector<KeyLine>{};
}

}  // namespace hornbill
