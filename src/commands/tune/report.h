#pragma once

#include <span>
#include <string>

#include "commands/tune/sizing.h"

namespace hornbill {

struct TuneReport {
    std::string as_text() const;
    std::string as_yaml() const;
    std::string as_json() const;

    // One sentence: who won, or that nobody did.
    std::string headline() const;
    // "Measured for capture files, on 1 package, ..."
    std::string basis() const;
    bool is_projected() const { return !topology.is_this_machine; }
    std::size_t rounds() const { return ranking.scores.front().rates.size(); }
    double bits(double packets_per_second) const { return 8 * packet_size * packets_per_second; }

    const Subject& subject;
    const Topology& topology;
    const Ranking& ranking;
    std::span<const Score> outlook;  // by their cores
    const Sizing& sizing;
    std::string capture;
    std::uint64_t packets;  // in each trial
    double packet_size;     // their mean, on the wire
};

}  // namespace hornbill
