#pragma once

#include "detect/alert_queue.h"
#include "rules/regex.h"

namespace hornbill {

// Is told how the evaluation of a ruleset goes, for `hornbill explain`. A ruleset that has one is
// for a single worker. Ordinary runs have none.
class MatchObserver {
public:
    // A step that is about to be tried, because those before it have passed.
    struct Arrival {
        const Step& step;
        const Window& window;
        std::size_t cursor;
        const RegexMatcher& regex;               // with the last match
        std::size_t from = 0, to = 0;            // where a content may be
        std::optional<std::uint64_t> number{};   // what a `byte_*` keyword reads
        std::optional<std::uint64_t> operand{};  // the variable that it is compared with
    };

    MatchObserver() = default;
    MatchObserver(const MatchObserver&) = delete;
    MatchObserver& operator=(const MatchObserver&) = delete;
    virtual ~MatchObserver() = default;

    // Whether the rule is to be tried even where its literal is missing.
    virtual bool wants_every_try(const Rule& rule) const = 0;

    virtual void arrives(const Arrival& arrival) = 0;
    // A rule has been tried on a transaction. Its `match` counts the checks that have passed.
    virtual void tried(const Rule& rule, const PacketContext& context,
                       const Transaction& transaction, const PartialMatch& match, bool resumed) = 0;
    // The match's action has been applied. `has_room` is false once the packet has too many alerts.
    virtual void judged(const Alert& alert, const PacketContext& context, Judgement judgement,
                        bool has_room) = 0;
};

}  // namespace hornbill
