#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "detect/rule_index.h"
#include "search/prefilter.h"

namespace hornbill {

// A crowd is the rules behind a literal that many share. A prefilter names just the crowd, in which
// another literal or the packet's fields then pick the candidates.
class Crowds {
public:
    struct Member {
        const Rule* rule;
        // Those with the literal. Null if their other literals may lie outside the scanned bytes.
        const Steps* steps = nullptr;
    };

    // For `Prefilter::compile`, on any thread. Prefilters share a crowd that has the same rules.
    Prefilter::NameCrowd namer();
    // After the prefilters. `members` is by `RuleId`.
    void compile(std::span<const Member> members, std::size_t threads, Vectors vectors);

    // After a scan of these bytes, replaces the crowds that it has named.
    void pick(Bytes bytes, const PacketContext& context, Candidates& candidates) const {
        while (const std::optional<std::uint32_t> number = candidates.take_crowd()) {
            const Crowd& crowd = *crowds_[*number];
            crowd.by_literal.scan(bytes, candidates);
            crowd.by_fields.find(context, candidates);
        }
    }

private:
    struct Crowd {
        std::span<const RuleId> rules;  // until it is compiled
        Prefilter by_literal{};
        RuleIndex by_fields{};
    };

    static void sort_out(Crowd& crowd, std::span<const Member> members);

    std::vector<std::unique_ptr<Crowd>> crowds_;
    std::map<std::vector<RuleId>, std::uint32_t> numbers_;
    std::mutex mutex_;  // only while compiling
};

}  // namespace hornbill
