// The ways of capturing live, and their settings.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/row.h"
#include "decode/layer.h"

namespace hornbill {

class Messages;
class Tap;
struct Interface;
struct InterfaceSettings;

struct CaptureMethod {
    using Taps = std::vector<std::unique_ptr<Tap>>;

    std::string_view name;     // as Suricata's control socket spells it
    std::string_view section;  // of the configuration
    SettingRows rows;          // from the root
    std::string_view cure_for_drops;
    bool has_fanout = false;  // several sockets can share an interface's flows
    bool is_queue = false;    // it reads a firewall's queues, and gives verdicts

    // Reads the section's settings for the interface, which has its name.
    void (*configure)(InterfaceSettings& interface, const Setting& config);
    // `count` sockets, which is 1 without fanout. With `lends`, packets need not be copied, and
    // last only until the next `receive`. Throws LinkMissing, or an Error with the cure.
    Taps (*open)(Interface& interface, std::size_t count, bool lends, Messages& messages);
};

extern const CaptureMethod af_packet_capture, pcap_capture, nfqueue_capture;
inline constexpr std::array capture_methods{&af_packet_capture, &pcap_capture, &nfqueue_capture};

// What the command line asks for.
struct LiveRequest {
    const CaptureMethod* method = nullptr;  // none for the best that the system has
    std::vector<std::string> names{};       // of interfaces or queues; none for the configured ones
    std::string filter{};
};

struct QueueSettings {
    enum class Mode : std::uint8_t { accept, repeat, route };

    Mode mode;
    std::uint32_t repeat_mark, repeat_mask, bypass_mark, bypass_mask;
    std::uint16_t next_queue;
    std::uint32_t length;
    bool fail_open;
};

struct InterfaceSettings {
    enum class Copy : std::uint8_t { none, tap, ips };
    enum class Fanout : std::uint8_t { by_flow, by_cpu, by_queue, unsupported };

    static constexpr std::size_t usual_buffer_size = std::size_t{32} << 20U;

    // For each of this many sockets of AF_PACKET.
    std::size_t buffer_size_among(std::size_t sockets) const;
    // The kernel hands over a block that is not full after up to two of its timeouts.
    std::chrono::milliseconds longest_hold() const {
        return (2 * block_timeout) + std::chrono::milliseconds{20};
    }
    // What to make of the kernel's word on a packet's checksums.
    Checksums believed(Checksums said) const {
        return checksums == Toggle::on ? Checksums::final : said;
    }

    std::string name;  // or the number of a queue
    std::string filter{};
    Toggle checksums = Toggle::automatic;
    bool promiscuous = true;
    std::size_t buffer_size = usual_buffer_size;  // the kernel's, for each socket
    int snap_length = 0;                          // of libpcap
    QueueSettings queue{};

    // Of AF_PACKET.
    std::size_t threads = 0;  // 0 for `auto`
    std::optional<std::size_t> ring_size{};
    std::size_t block_size = 0;
    std::chrono::milliseconds block_timeout{10};
    Fanout fanout = Fanout::by_flow;
    Copy copy = Copy::none;
    std::string copy_to{};
};

// For a section that lists interfaces: the rows that all have, and a reader for an interface's item
// with the item `default` behind it.
extern const std::array<SettingRow, 3> interface_rows;
void read_interface(InterfaceSettings& interface, SettingRows rows, const Setting& list);

struct LiveSettings {
    // Throws an Error that names a faulty setting.
    LiveSettings(const Setting& config, const LiveRequest& request);

    // Whether packets can be dropped.
    bool is_inline() const;
    bool copies() const;

    const CaptureMethod* method;
    std::vector<InterfaceSettings> interfaces;
    bool interfaces_separate_flows = false;
    // It applies to all interfaces. The first that has the setting decides.
    Toggle checksums = Toggle::automatic;
};

// Those outside the methods' sections.
extern const SettingRows live_rows;

}  // namespace hornbill
