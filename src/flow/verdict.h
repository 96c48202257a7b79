// What is to become of a packet, and of the rest of its flow.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hornbill {

enum class DropReason : std::uint8_t {
    rules,
    rate_filter,
    flow,
    flow_by_policy,
    invalid_segment,
    urgent_segment,
    midstream,
    reassembly,
    parser_error,
    defrag_memcap,
    flow_memcap,
    session_memcap,
};

struct DropReasonNames {
    std::string_view counter, record;
};

inline constexpr auto drop_reason_names = std::to_array<DropReasonNames>({
    {"rules", "rules"},
    {"threshold_detection_filter", "threshold detection_filter"},
    {"flow_drop", "flow drop"},
    {"exception_policy_flow_drop", "exception policy flow drop"},
    {"stream_error", "stream error"},
    {"stream_urgent", "stream urgent"},
    {"stream_midstream", "stream midstream"},
    {"stream_reassembly", "stream reassembly"},
    {"applayer_error", "applayer error"},
    {"defrag_memcap", "defrag memcap"},
    {"flow_memcap", "flow memcap"},
    {"stream_memcap", "stream memcap"},
});

// Who is told that the packet was refused.
enum class Rejected : std::uint8_t { nobody, source, destination, both };

// Bits of the firewall's mark on a packet.
struct Mark {
    std::uint32_t put_on(std::uint32_t mark) const { return (mark & ~mask) | (bits & mask); }
    void add(Mark later) { *this = {later.put_on(bits), mask | later.mask}; }

    std::uint32_t bits = 0, mask = 0;
};

struct Verdict {
    // The first reason stands.
    void drop(DropReason reason) { dropped = dropped.value_or(reason); }
    void reject(Rejected whom) { rejected = rejected == Rejected::nobody ? whom : rejected; }

    std::optional<DropReason> dropped;  // only in IPS mode
    Rejected rejected = Rejected::nobody;
    // What is to be forwarded in place of the layer's bytes, if anything. It lasts for this packet.
    std::string_view rewritten;
    Mark mark;
    bool passed = false;  // by a `pass` rule
    bool bypass = false;  // the rest of its flow
    bool exempt = false;  // from detection, by an exception policy
};

// Once it is not `inspect`, it stays.
enum class FlowAction : std::uint8_t { inspect, pass, drop, drop_by_policy };

}  // namespace hornbill
