#include "app/ftp/commands.h"

#include "app/common/words.h"

namespace hornbill::ftp {
namespace {

constexpr Bytes digits = "0123456789";

Bytes without_trailing_space(Bytes text) {
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

Bytes from_first_letter(Bytes line) {
    while (!line.empty() && !is_letter(line.front())) line.remove_prefix(1);
    return line;
}

}  // namespace

Bytes from_verb(Bytes line) {
    line = from_first_letter(line);
    return starts_with_nocase(line, "X") ? after(line, 1) : line;
}

Command parse_command(Bytes line) {
    const Halves sent = cut(from_first_letter(line), ' ');
    line = from_verb(line);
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

std::uint16_t active_port(Verb verb, Bytes argument) {
    if (verb.is("EPRT")) return parse_extended_port(argument);
    return verb.is("PORT") ? parse_host_port(argument).value_or(HostPort{}).port : 0;
}

std::uint16_t passive_port(const Reply& reply) {
    if (reply.code == "229") return parse_extended_port(cut(reply.text, '(').after);
    if (reply.code != "227") return 0;
    const Halves halves = cut(reply.text, '(');
    return parse_host_port(halves.found ? halves.after : reply.text).value_or(HostPort{}).port;
}

}  // namespace hornbill::ftp
