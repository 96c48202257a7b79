// From what a capture took to the memory, rings and workers for such traffic.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "capture/source.h"
#include "commands/tune/scores.h"

namespace hornbill {

// In bits per second: "10G", "2.5Gbit/s", "800M". Throws an Error for anything else.
double parse_rate(std::string_view text);

struct TrafficTally {
    // Returns the seconds so far. A long pause, as between two captures, counts as a short one.
    double add(const CapturedPacket& packet);
    // In bits per second. None if it is too short to have one.
    std::optional<double> rate() const;

    std::uint64_t packets = 0, wire_bytes = 0;
    double seconds = 0;
    std::optional<Time> latest{};
};

// The most that waits in any socket's ring, if each is emptied at a steady speed.
class Backlogs {
public:
    Backlogs(std::size_t sockets, double bytes_per_second)
        : rings_(sockets), speed_{bytes_per_second} {}

    // With the kernel's notes on it.
    static double size_in_ring(double packet_size) { return packet_size + 96; }

    void add(std::size_t socket, double at, double bytes);
    double worst() const { return worst_; }

private:
    struct Level {
        double bytes = 0, at = 0;
    };

    std::vector<Level> rings_;
    double speed_, worst_ = 0;
};

struct CapSize {
    // For traffic that is `scale` times the capture's.
    CapSize(std::string_view key, std::uint64_t limit, std::uint64_t most_used, double scale);

    std::string_view setting;
    std::uint64_t peak, size;  // the second with headroom
    bool is_advised;           // or the capture used too little to tell
};

// For a ring that must outlast this backlog, and a stall at this many bytes a second.
std::uint64_t ring_size_for(double backlog, double inflow);

// The fewest that give this speed, between the counts that were tried. None if no layout does.
std::optional<std::size_t> workers_for(std::span<const Score> scores, double packets_per_second);

struct Sizing {
    // A mean rate may take this much of a layout's speed. The rest is for peaks and the kernel.
    static constexpr double safe_load = 0.7;

    // How many times the capture's traffic is planned for. Never less than once.
    double scale() const {
        return rate && traffic.rate() ? std::max(*rate / *traffic.rate(), 1.0) : 1;
    }
    // For all the rings and caps.
    std::uint64_t memory() const;
    bool fits() const { return memory() <= machine_memory.value_or(UINT64_MAX); }

    TrafficTally traffic;
    bool is_partial = false;  // the capture goes on
    bool is_brief = false;    // it ends before its first flows time out
    std::optional<double> rate{};
    std::optional<std::uint64_t> machine_memory{};  // unknown for a described one
    std::vector<CapSize> caps{};
    std::uint64_t ring = 0, rings = 0;  // the size of each, and their number
    double backlog = 0;
};

}  // namespace hornbill
