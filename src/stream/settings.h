#pragma once

#include <cstdint>

#include "base/direction.h"
#include "config/setting.h"
#include "decode/host_policy.h"

namespace hornbill {

enum class ChecksumPolicy : std::uint8_t {
    ignore,
    automatic,  // tolerates what checksum offload does to a capture
    strict,
};

// What becomes of the byte that TCP's urgent pointer marks (RFC 6093).
enum class UrgentPolicy : std::uint8_t { keep, remove, leave_gap, drop };

struct StreamSettings {
    // What a session is charged against `stream.memcap`, so that a setting admits as many as in
    // Suricata.
    static constexpr std::size_t bytes_per_session = 304;

    explicit StreamSettings(const Setting& config);

    HostPolicies host_policies;
    std::uint64_t session_memcap, reassembly_memcap;
    std::uint64_t depth;  // of each stream; 0 is unlimited
    PerDirection<std::uint64_t> chunk_size;
    ChecksumPolicy checksums;
    UrgentPolicy urgent;
    std::size_t most_syns, most_syn_acks;  // that differ, in one handshake
    bool inline_inspection;                // data counts when it is seen, not when acknowledged
    bool drop_invalid;
    bool midstream;
    bool one_sided;
    bool liberal_timestamps;
    bool bypass_at_depth;
    bool inspect_raw;
};

}  // namespace hornbill
