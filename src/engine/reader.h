#pragma once

#include <atomic>
#include <chrono>

#include "decode/splitter.h"
#include "engine/batch.h"
#include "engine/blueprint.h"

namespace hornbill {

// Numbers the packets, keeps the capture's clock, and deals each layer to the worker of its flow.
class Reader {
public:
    Reader(const Blueprint& blueprint, Source& source, bool steer_by_pair);

    // Fills the batch with packets, or after them with a part of the last tick.
    void fill(Batch& batch);
    // From the next batch on, the input counts as ended. For any thread.
    void stop() { stopped_ = true; }

private:
    void deal(Batch& batch, const CapturedPacket& packet);
    void close_some_flows(Batch& batch);
    Stats stats() const;

    Source& source_;
    Splitter splitter_;
    CaptureClock clock_;
    Tick latest_;

    bool steer_by_pair_;
    std::atomic<bool> stopped_{false};
    std::uint64_t step_ = 1;
    std::uint64_t closed_before_ = 0;
    std::uint64_t last_packet_step_ = 0;

    std::uint64_t packets_ = 0, bytes_ = 0, largest_packet_ = 0, cut_packets_ = 0;
    std::chrono::steady_clock::duration stats_interval_;
    std::chrono::steady_clock::time_point next_stats_;
};

}  // namespace hornbill
