#pragma once

#include <atomic>
#include <chrono>

#include "capture/volume.h"
#include "engine/dealer.h"
#include "engine/flow_census.h"
#include "worker/settings.h"

namespace hornbill {

// What passes from one batch of a source to the next: the packets' numbers, the capture's clock and
// incomplete datagrams. A batch is filled in five steps:
//
//     take, Source::load, number, Dealer::deal, sequence
//
// Each of this class's three must see the batches in their order. Apart from that, different
// batches may be at any steps at the same time.
class Reader {
public:
    Reader(const Settings& settings, Source& source, const Dealer::Table& table, Cap& fragments);

    Dealer make_dealer() const { return dealer_; }

    // Takes the next block. At the end of the input, and if this throws, the batch is the last.
    void take(Batch& batch);
    void number(Batch& batch);
    // Makes the ticks, and deals what the dealer has left.
    void sequence(Batch& batch);

    // In the turn of `sequence`.
    Stats stats() const;
    // The input ends: a file at once, a live source after what has arrived. For any thread.
    void stop() {
        if (!source_.drain()) stopped_ = true;
    }

private:
    void make_ticks(Batch& batch);

    Source& source_;
    Splitter splitter_;
    const Dealer dealer_;
    std::atomic<bool> stopped_{false};

    // Of `number`.
    std::uint64_t next_packet_ = 1, next_serial_ = 1;

    // Of `sequence`.
    CaptureClock clock_;
    FlowCensus census_;
    Tick latest_;
    Volume volume_;
    std::chrono::steady_clock::duration stats_interval_;
    std::chrono::steady_clock::time_point next_stats_;
};

}  // namespace hornbill
