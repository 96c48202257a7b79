// From timings to a ranking that does not claim more than they show.
#pragma once

#include <span>
#include <vector>

#include "commands/tune/contenders.h"

namespace hornbill {

// CPU time over elapsed time.
struct Load {
    double reader = 0, decode = 0, busiest_worker = 0, all_workers = 0, writer = 0;
};

// One run of one layout.
struct Timing {
    std::uint64_t packets = 0;
    double seconds = 0;
    Load load{};
};

struct Limit {
    std::string_view stage, explanation;
};

struct Score {
    Score(const Contender& measured, std::span<const Timing> timings, const Topology& topology);

    double low() const { return mean - margin; }
    double high() const { return mean + margin; }

    const Contender* contender;
    std::vector<double> rates;  // packets per second, at least two
    double mean = 0;
    double margin = 0;  // half the 95% confidence interval of the mean
    Load load;
    Limit limit;
};

struct Ranking {
    explicit Ranking(std::vector<Score> all);

    bool is_leader(const Score& score) const { return score.high() >= scores.front().low(); }
    bool has_winner() const { return leaders == 1; }

    std::vector<Score> scores;  // the fastest first
    std::size_t leaders = 0;    // how many cannot be told from the fastest, itself included
    std::size_t chosen = 0;     // the winner, or the plainest of those that do about as well
};

}  // namespace hornbill
