#pragma once

#include "search/prefilter.h"

#include "detect/literal_choice.h"

namespace hornbill {

// Most rules on packets say what a packet starts with, and few large packets start so. Those are
// spared the search for such rules' literals further on.
struct PacketPrefilter {
    static constexpr std::size_t large = 256;

    // `size_limit` is that of the payloads which the rule allows.
    void add(const Steps& steps, std::size_t size_limit, RuleId rule) {
        const Literal literal = choose_literal(steps, size_limit).value_or(Literal{});
        all.add(literal, rule);
        if (size_limit < large) return;
        const auto opening = choose_literal(steps, size_limit, AnchorTable::suits);
        if (opening && !AnchorTable::suits(literal)) {
            first_look.add(*opening, Prefilter::hint);
        } else {
            first_look.add(literal, rule);
        }
    }
    void scan(Bytes bytes, Candidates& candidates) const {
        if (bytes.size() < large || first_look.scan(bytes, candidates)) all.scan(bytes, candidates);
    }

    Prefilter all, first_look;
};

}  // namespace hornbill
