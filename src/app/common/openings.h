// Recognising a text protocol by the first words of a stream.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "protocol/protocol.h"

namespace hornbill {

// In any case. Bytes that are only the start of an opening leave it undecided.
constexpr Recognition opens_with(Bytes bytes, std::initializer_list<std::string_view> openings) {
    Recognition best = Recognition::no;
    for (const std::string_view opening : openings) {
        if (!starts_with_nocase(bytes, first(opening, bytes.size()))) continue;
        if (bytes.size() >= opening.size()) return Recognition::yes;
        best = Recognition::undecided;
    }
    return best;
}

// The same for a command's name, which a space or the end of the line must follow.
constexpr Recognition opens_with_verb(Bytes bytes, std::initializer_list<std::string_view> verbs) {
    Recognition best = Recognition::no;
    for (const std::string_view verb : verbs) {
        Recognition found = opens_with(bytes, {verb});
        if (found == Recognition::yes)
            found = opens_with(after(bytes, verb.size()), {" ", "\t", "\r", "\n"});
        best = std::max(best, found);
    }
    return best;
}

// Whether to wait for the end of the line. An overlong one is judged by its start, as it is more
// likely to be an exploit than another protocol.
constexpr bool line_is_unfinished(Bytes bytes) {
    constexpr std::size_t longest_line = 512;
    return bytes.size() < longest_line && bytes.find('\n') == Bytes::npos;
}

// Joins what was found of the sender's own openings and of those of the other role.
constexpr Recognition by_role(const Sample& sample, Recognition as_client, Recognition as_server) {
    const bool from_client = sample.direction == Direction::to_server;
    const Recognition own = from_client ? as_client : as_server;
    const Recognition other = from_client ? as_server : as_client;
    return own != Recognition::yes && other == Recognition::yes ? Recognition::reversed : own;
}

// SMTP and FTP servers both greet with this code, so it tells only where one of them is likely.
constexpr Recognition greets_with_220(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    const Recognition code = opens_with(sample.bytes, {"220 ", "220-"});
    const bool line_is_whole = sample.bytes.find('\n') != Bytes::npos;
    return code == Recognition::yes && !line_is_whole ? Recognition::undecided : code;
}

}  // namespace hornbill
