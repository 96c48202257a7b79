// Recognising a text protocol by the first words of a stream.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "inspect/protocol.h"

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
