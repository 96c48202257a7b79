// Spotting a data port in one segment, with no knowledge of its flow.
#include "app/ftp/foresight.h"

#include <algorithm>

#include "app/ftp/commands.h"
#include "base/text.h"
#include "protocol/protocol.h"

namespace hornbill::ftp {
namespace {

// Whether the text starts with one of the words, or is the start of one.
bool agrees_with(Bytes text, Bytes one, Bytes other) {
    return !text.empty() && (starts_with_nocase(one, first(text, one.size())) ||
                             starts_with_nocase(other, first(text, other.size())));
}

bool may_name_port(Bytes line) {
    return agrees_with(line, "227 ", "229 ") || agrees_with(from_verb(line), "PORT", "EPRT");
}

// This runs for every segment of every flow. Commands and replies are text, and even several of
// them are short.
bool may_be_control(Bytes segment) {
    constexpr std::size_t longest_pipeline = 512;
    const Bytes start = first(segment, 4);
    if (segment.size() > longest_pipeline)
        return start == "227 " || start == "229 " || equals_nocase(start, "PORT") ||
               equals_nocase(start, "EPRT");
    return std::ranges::all_of(start, [](char c) { return is_printable(c) || is_space(c); });
}

}  // namespace

std::int32_t foresee(Bytes segment, bool on_own_port) {
    if (!on_own_port && !may_be_control(segment)) return Protocol::no_port;
    std::int32_t found = Protocol::no_port;
    while (!segment.empty()) {
        const auto [line, rest, is_whole] = cut(segment, '\n');
        segment = rest;
        if (!may_name_port(line)) continue;
        if (!is_whole) return Protocol::any_port;
        const Command command = parse_command(line);
        for (const std::uint16_t port :
             {passive_port(parse_reply(line)), active_port(command.verb, command.argument)})
            if (port != 0)
                found = found == Protocol::no_port || found == port ? port : Protocol::any_port;
    }
    return found;
}

}  // namespace hornbill::ftp
