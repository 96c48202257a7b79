#pragma once

#include <algorithm>
#include <cstdint>

namespace hornbill {

// While a stage lasts, each packet has its buffers scanned again. So that small packets cannot buy
// large scans, those of one direction of a transaction come the more seldom, the more they cost.
class ScanPace {
public:
    // Whether to put the scan off. A new stage is always scanned.
    bool defers(std::uint8_t stage) {
        is_behind_ = pause_ > 0 && stage == stage_;
        if (is_behind_) --pause_;
        return is_behind_;
    }

    void note_scan(std::uint8_t stage, std::size_t bytes) {
        free_bytes_ -= static_cast<std::uint32_t>(std::min<std::size_t>(bytes, free_bytes_));
        const std::size_t pause = free_bytes_ > 0 ? 0 : bytes / bytes_per_packet;
        pause_ = static_cast<std::uint16_t>(std::min<std::size_t>(pause, UINT16_MAX));
        stage_ = stage;
        is_behind_ = false;
    }

    bool is_behind() const { return is_behind_; }

private:
    static constexpr std::size_t bytes_per_packet = 8192;

    std::uint32_t free_bytes_ = 256U << 10U;  // ordinary transactions never get through these
    std::uint16_t pause_ = 0;                 // in packets
    std::uint8_t stage_ = 0;
    bool is_behind_ = false;
};

}  // namespace hornbill
