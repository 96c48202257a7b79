// From timings to a ranking that does not claim more than they show.
#pragma once

#include <array>
#include <cstdint>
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
    std::array<std::uint64_t, 5> peaks{};  // of the memory caps, in the budget's order
    bool has_read_all = false;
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
    // One of them is of the layout that is configured.
    explicit Ranking(std::vector<Score> all);

    bool is_leader(const Score& score) const { return score.high() >= scores.front().low(); }
    const Score& choice() const { return scores[chosen]; }
    // Null if there is none.
    const Score* winner() const;

    std::vector<Score> scores;  // the fastest first
    std::size_t leaders = 0;    // how many cannot be told from the fastest, itself included
    // What is configured, or the plainest near the top that beats it beyond the noise. It is of the
    // same run mode, since `runmode` would also apply to a sensor, for which it was not measured.
    std::size_t chosen = 0;
};

}  // namespace hornbill
