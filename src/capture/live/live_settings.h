// The sections `af-packet`, `pcap` and `nfq`.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/setting.h"

namespace hornbill {

enum class CaptureMethod : std::uint8_t { best, pcap, af_packet, nfqueue };

// What the command line asks for.
struct LiveRequest {
    CaptureMethod method = CaptureMethod::best;
    std::vector<std::string> names{};  // of interfaces or queues; none for the configured ones
    std::string filter{};
};

struct InterfaceSettings {
    enum class Copy : std::uint8_t { none, tap, ips };
    enum class Fanout : std::uint8_t { by_flow, by_cpu, by_queue };

    // For each of this many sockets of AF_PACKET.
    std::size_t buffer_size_among(std::size_t sockets) const;

    std::string name;  // or the number of a queue
    std::string filter{};
    bool promiscuous = true;
    std::size_t buffer_size = 0;  // the kernel's, for each socket
    int snap_length = 0;          // of libpcap

    // Of AF_PACKET.
    bool buffer_may_shrink = false;
    std::size_t block_size = 0;
    std::chrono::milliseconds block_timeout{10};
    Fanout fanout = Fanout::by_flow;
    bool defragment = true;
    bool locked = false;
    Copy copy = Copy::none;
    std::string copy_to{};
};

struct QueueSettings {
    enum class Mode : std::uint8_t { accept, repeat, route };
    struct Mark {
        std::uint32_t put_on(std::uint32_t old) const { return (old & ~mask) | (bits & mask); }

        std::uint32_t bits, mask;
    };

    explicit QueueSettings(const Setting& config);

    Mode mode;
    Mark repeat, bypass;
    std::uint32_t next_queue;
    std::uint32_t length;
    bool fail_open;
};

struct LiveSettings {
    // Throws an Error that names a faulty setting.
    LiveSettings(const Setting& config, const LiveRequest& request);

    // Whether packets can be dropped.
    bool is_inline() const;
    // As Suricata's control socket spells it.
    std::string_view method_name() const;
    // What to change when the kernel drops packets.
    std::string_view cure_for_drops() const;

    CaptureMethod method;
    std::vector<InterfaceSettings> interfaces;
    QueueSettings queue;
    bool interfaces_separate_flows;
    // These apply to all interfaces. The first that has the setting decides.
    std::optional<std::size_t> threads;
    std::optional<bool> verifies_checksums;
};

}  // namespace hornbill
