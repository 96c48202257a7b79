#include "app/ftp/commands.h"

#include "app/common/words.h"

namespace hornbill::ftp {
namespace {

constexpr Bytes digits = "0123456789";

Bytes without_trailing_space(Bytes text) {
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

}  // namespace

Command parse_command(Bytes line) {
    // Telnet's interrupt signals may come first (RFC 959, 4.1.3), and some commands have an older
    // spelling with an X (RFC 775).
    while (!line.empty() && !is_letter(line.front())) line.remove_prefix(1);
    const Halves sent = cut(line, ' ');
    if (starts_with_nocase(line, "X")) line.remove_prefix(1);
    for (std::size_t index = 0; index < command_names.size(); ++index) {
        const std::string_view name = command_names[index];
        if (starts_with_nocase(line, name))
            return {Verb{index}, name, without_trailing_space(after(line, name.size() + 1))};
    }
    constexpr std::size_t longest_name = 8;
    if (sent.before.size() > longest_name || !is_keyword(sent.before)) return {};
    return {Verb{}, sent.before, without_trailing_space(sent.after)};
}

Bytes secret_of(Verb verb, Bytes argument) {
    // There is no telling what an unlisted command carries.
    if (verb.is("PASS") || verb.is("ACCT") || !verb.known()) return argument;
    // Servers each have their own command to change a password.
    const Halves site = cut(argument, ' ');
    return verb.is("SITE") && mentions(site.before, {"PASS", "PSWD", "CPWD"}) ? site.after : "";
}

Reply parse_reply(Bytes line) {
    line = without_trailing_space(line);
    if (line.find_first_not_of(digits) != 3 || line[3] != ' ') return {{}, line};
    return {first(line, 3), after(line, 4)};
}

std::optional<HostPort> parse_host_port(Bytes text) {
    text = after(text, text.find_first_of(digits));
    std::uint64_t value = 0;
    for (int count = 0; count < 6; ++count) {
        if (count > 0 && !consume(text, ",")) return std::nullopt;
        text = trim(text);
        const Bytes number = first(text, text.find_first_not_of(digits));
        const auto byte = parse_integer<std::uint8_t>(number);
        if (!byte) return std::nullopt;
        value = value << 8U | *byte;
        text = trim(after(text, number.size()));
    }
    return HostPort{Address::v4(static_cast<std::uint32_t>(value >> 16U)),
                    static_cast<std::uint16_t>(value)};
}

std::uint16_t parse_extended_port(Bytes text) {
    text = trim(text);
    if (text.empty()) return 0;
    const char delimiter = text.front();
    for (int count = 0; count < 3; ++count) text = cut(text, delimiter).after;
    const Halves port = cut(text, delimiter);
    return port.found ? parse_integer<std::uint16_t>(port.before).value_or(0) : 0;
}

}  // namespace hornbill::ftp
