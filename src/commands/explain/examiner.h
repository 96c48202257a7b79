#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "commands/explain/catalogue.h"
#include "commands/explain/record.h"
#include "detect/ruleset.h"

namespace hornbill::explain {

// Watches one rule during a run. The rule stays in the ruleset as it is, so it matches and alerts
// exactly as in any run. To learn how near it comes elsewhere, two more rules go just before it:
//
// - The understudy is the same rule without its effects. No prefilter, header or packet test keeps
//   it from being tried, and the observer follows its steps.
// - The lookout is tried on every packet, for the flows that have nothing for the understudy,
//   and for the limits that flows hit.
class Examiner final : public MatchObserver {
public:
    // Adds to the rules, which then go into a ruleset with this as its observer.
    Examiner(const Listing& listing, LoadedRules& rules);
    // Once that ruleset has put the rules and their checks in order.
    void prepare(const Ruleset& ruleset);
    const Record& finish();

    const Outline& outline() const { return outline_.value(); }
    const Rule& rule() const { return *halves_.front().rule; }

    bool wants_every_try(const Rule& rule) const override { return half_of(rule) != nullptr; }
    void arrives(const Arrival& arrival) override;
    void tried(const Rule& rule, const PacketContext& context, const Transaction& transaction,
               const PartialMatch& match, bool resumed) override;
    void judged(const Alert& alert, const PacketContext& context, Judgement judgement,
                bool has_room) override;

private:
    // A rule with `<>` has two.
    struct Half {
        Rule *rule, *understudy, *lookout;
        bool swapped;
    };
    struct Foothold {
        const Steps* steps;
        std::size_t buffer, index;
    };
    // An attempt on a transaction that the engine will come back to.
    struct Unfinished {
        Attempt attempt;
        std::size_t checks_passed;
    };
    using TransactionKey = std::tuple<std::uint64_t, std::uint64_t, Direction, RuleId>;

    const Half* half_of(const Rule& understudy) const;
    void connect(const Half& half);
    Attempt begin(const Half& half, const PacketContext& context) const;
    void take_sightings(Attempt& attempt);
    void close_attempt();
    void note_match(const Half& half, const Consequences& match);
    bool header_fits(const PacketContext& context) const;
    void note_limits(const PacketContext& context);
    void note_cutoff(const Alert& alert, const PacketContext& context);

    RuleParts written_;
    std::deque<Half> halves_;
    bool is_written_to_alert_ = true;
    const Ruleset* ruleset_ = nullptr;
    std::optional<Outline> outline_;
    std::unordered_map<const Step*, Foothold> footholds_;

    std::vector<Trail> trails_;    // by buffer
    std::optional<Attempt> open_;  // on a packet or a frame; it ends when anything else begins
    bool reached_end_ = false;     // the understudy has
    std::optional<Attempt> latest_;
    std::map<TransactionKey, Unfinished> unfinished_;
    std::deque<Attempt> unjudged_;  // this packet's matches
    Record record_;
};

}  // namespace hornbill::explain
