#pragma once

#include <atomic>
#include <chrono>

#include "decode/splitter.h"
#include "worker/batch.h"
#include "worker/settings.h"

namespace hornbill {

// Numbers the packets, keeps the capture's clock, and deals each layer to the worker of its flow.
class Reader {
public:
    // The workers that it deals to, and how.
    struct Table {
        std::size_t first_worker, workers;
        bool steer_by_pair;
    };

    Reader(const Settings& settings, Source& source, const Table& table);

    // Fills the batch with packets, or after them with a part of the last tick.
    void fill(Batch& batch);
    Stats stats() const;
    // The input ends: a file at once, a live source after what has arrived. For any thread.
    void stop() {
        if (!source_.drain()) stopped_ = true;
    }

private:
    void keep_time(Batch& batch, Time time);
    void deal(Batch& batch, const CapturedPacket& packet);
    Layer& add_item(Batch& batch, Steering steering);
    void describe(Layer& wire, const CapturedPacket& packet) const;
    void close_some_flows(Batch& batch);

    Source& source_;
    Splitter splitter_;
    CaptureClock clock_;
    Tick latest_;

    Table table_;
    std::atomic<bool> stopped_{false};
    bool has_ended_ = false;
    std::uint64_t serial_ = 1;
    std::uint64_t closed_before_ = 0;
    std::uint64_t last_packet_serial_ = 0;

    std::uint64_t packets_ = 0, bytes_ = 0, largest_packet_ = 0, cut_packets_ = 0;
    std::chrono::steady_clock::duration stats_interval_;
    std::chrono::steady_clock::time_point next_stats_;
};

}  // namespace hornbill
