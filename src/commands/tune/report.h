#pragma once

#include <string>

#include "commands/tune/scores.h"

namespace hornbill {

struct TuneReport {
    std::string as_text() const;
    std::string as_yaml() const;
    std::string as_json() const;

    // One sentence: who won, or that nobody did.
    std::string headline() const;
    std::size_t rounds() const { return ranking.scores.front().rates.size(); }

    const Ranking& ranking;
    const Topology& topology;
    std::string capture;
    std::uint64_t packets;  // in each trial
};

}  // namespace hornbill
