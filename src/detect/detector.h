#pragma once

#include "detect/alert_queue.h"
#include "detect/rule_profile.h"
#include "detect/ruleset.h"
#include "detect/settings.h"
#include "detect/step_matcher.h"
#include "detect/view_cache.h"
#include "rules/indicators/search.h"

namespace hornbill {

// One worker's means of matching a ruleset.
class Detector {
public:
    // What a worker's detectors hand on, from one ruleset to the next.
    struct Lasting {
        Lasting(SharedState& shared, std::size_t worker) : hosts{shared, worker, counters} {}

        DetectCounters counters;
        HostState hosts;
    };

    Detector(const Ruleset& ruleset, const DetectSettings& settings, Lasting& lasting);

    // The findings last until the next call. `notes` are those of the packet's flow.
    const Findings& inspect(PacketContext& context, FlowNotes* notes);

    const Ruleset& ruleset() const { return ruleset_; }
    void advance(const Tick& tick) { hosts_.advance(tick); }
    void report(Stats& stats) const { counters_.report_with_rules(stats); }
    const RuleProfile& profile() const { return profile_; }

private:
    enum class Outcome : std::uint8_t { match, not_yet, never_will };

    // One transaction's inspection in the packet's direction.
    struct Pass {
        const PacketContext& context;
        Transaction& transaction;
        Progress complete;
        bool flow_ends;
        bool is_deferring;  // the buffers that are read whole wait for a later pass
    };

    // Where a rule has matched, besides the packet.
    struct Site {
        Transaction* transaction = nullptr;
        const Frame* frame = nullptr;
        bool in_stream = false;
    };

    template <typename Try>
    void try_each(std::span<const RuleId> rules, Try try_rule) {
        if (profile_.empty()) [[likely]] {
            for (const RuleId id : rules) try_rule(id);
            return;
        }
        for (const RuleId id : rules) {
            const TimedTry timed{profile_[id]};
            try_rule(id);
        }
    }

    template <typename Filter>
    void scan(const Filter& prefilter, Bytes bytes, const PacketContext& context) {
        prefilter.scan(bytes, candidates_);
        ruleset_.crowds().pick(bytes, context, candidates_);
    }

    // detector.cpp
    void find_packet_candidates(const PacketContext& context);
    void find_payload_candidates(const PacketContext& context);
    // Apart, so that a packet for which there are none does not pay for its set-up.
    [[gnu::noinline]] const Findings& try_rules(PacketContext& context, FlowNotes* notes);
    void try_packet_rule(RuleId id, const PacketContext& context);
    void await_state(RuleId id, const PacketContext& context);
    void retry_packet_rules(const PacketContext& context);
    bool passes_packet_tests(const Ruleset::Entry& entry, const PacketContext& context);
    bool matches_any(const Steps& steps, std::span<const Bytes> chunks);
    bool matches_any(const Steps& steps, std::span<const Window> windows);
    Transaction* guess_transaction(const Rule& rule, const PacketContext& context) const;
    // Applies the rule's effects and queues its alert, unless a host's bit or `pktvar` says no.
    bool conclude(RuleId id, const PacketContext& context, const Site& site);
    void replace_contents(const Rule& rule, const Packet& packet);

    // indicator_detection.cpp
    void look_out(RuleId id, const PacketContext& context);
    // Returns whether the rule has finished with the transaction.
    bool look_out(RuleId id, const Pass& pass);
    void alert_on_sightings(RuleId id, const PacketContext& context, const Site& site);

    // frame_detection.cpp
    void inspect_frames(const PacketContext& context);
    void find_windows(Frame& frame, const PacketContext& context);
    void try_frame_rule(RuleId id, const Frame& frame, const PacketContext& context);

    // transaction_detection.cpp
    void inspect_transactions(const PacketContext& context);
    void find_transaction_candidates(const Pass& pass);
    void try_transaction_rule(RuleId id, const Pass& pass);
    bool restore_variables(const Rule& rule, std::size_t checks_passed, const Pass& pass);
    Outcome try_check(const Check& check, const Rule& rule, const Pass& pass);

    const Ruleset& ruleset_;
    const DetectSettings& settings_;
    Pool pool_;
    DetectCounters& counters_;
    HostState& hosts_;
    StepMatcher matcher_;
    ViewCache views_;
    AlertQueue queue_;
    ioc::Search search_;

    Candidates candidates_;
    RuleProfile profile_;
    std::vector<RuleId>
        led_by_payload_;  // transaction rules whose literal is in this packet or stream
    // Packet rules that failed on a bit or a variable, which a rule on the same bytes' transaction
    // may yet set.
    std::vector<RuleId> awaiting_state_, retried_;
    bool state_changed_ = false;
    std::vector<Window> frame_windows_;
    Findings findings_{pool_};
    const Findings nothing_{pool_};
    bool bypass_ = false;  // a rule has asked for it
    Mark mark_;
    ByteBuffer replaced_;  // the packet's bytes, once a rule has changed any
};

}  // namespace hornbill
