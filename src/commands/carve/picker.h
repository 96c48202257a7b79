// Which packets belong to the flows that are wanted. The engine says so, as it inspects them.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "worker/settings.h"

namespace hornbill::carve {

// A flow is wanted if any of these applies.
struct Wanted {
    bool needs_rules() const { return all_alerts || !sids.empty(); }

    std::set<std::uint64_t> flows, sids;
    bool all_alerts = false;
};

// Packets go by their `pcap_cnt`.
struct Picks {
    std::span<const std::string> comments_on(std::uint64_t packet) const {
        const auto found = comments.find(packet);
        return found != comments.end() ? found->second : std::span<const std::string>{};
    }

    std::vector<std::uint64_t> packets;  // ascending
    Time time_of_last{};                 // shows if a second reading has the same numbers
    std::map<std::uint64_t, std::vector<std::string>> comments;
    std::size_t flows = 0, alerts = 0;
    std::set<std::string> randoms;  // of the connections that were decrypted
    std::string secrets;            // their key log
    Wanted missing;                 // the flows and sids that did not occur
};

std::string comment_for(std::uint64_t gid, std::uint64_t sid, std::uint64_t rev, Bytes message);

class Picker {
public:
    explicit Picker(const Wanted& wanted) : wanted_{wanted} { picks_.missing = wanted; }

    // For the settings of a rehearsal, which the picker must outlive.
    RunFacts facts();
    // Whether this named flow has ended. For a rehearsal without threads, between two blocks.
    bool has_taken(std::uint64_t flow) const { return !picks_.missing.flows.contains(flow); }
    // After that.
    Picks finish() &&;

private:
    class Collector;

    // What a flow has had so far, or a packet that has none.
    struct Trail {
        std::vector<std::uint64_t> packets;
        Time time_of_last{};
        std::vector<std::pair<std::size_t, std::string>> comments;  // by index of `packets`
        std::set<std::uint64_t> sids;                               // that are wanted
        std::set<std::string, std::less<>> randoms;
    };

    // From any worker.
    void take_if_wanted(const Trail& trail, const Flow* flow);

    const Wanted& wanted_;
    std::mutex mutex_;
    Picks picks_;
    std::uint64_t last_packet_ = 0;
    std::unordered_multimap<std::uint64_t, std::uint64_t> earlier_fragments_;
};

}  // namespace hornbill::carve
