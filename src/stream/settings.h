#pragma once

#include <cstdint>
#include <optional>

#include "base/direction.h"
#include "config/row.h"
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

    // With `ips`, packets get verdicts. A sensor's `checks` replace `pcap-file.checksum-checks`.
    StreamSettings(const Setting& config, bool ips, std::optional<Toggle> checks = std::nullopt);

    HostPolicies host_policies;
    std::optional<std::uint64_t> session_memcap, reassembly_memcap;
    std::uint64_t depth = 0;  // of each stream; 0 is unlimited
    PerDirection<std::uint64_t> chunk_size{};
    ChecksumPolicy checksums{};
    bool checksums_matter = true;  // to rules, whether or not the stream validates them
    UrgentPolicy urgent{};
    std::size_t most_syns = 0, most_syn_acks = 0;  // that differ, in one handshake
    bool inline_inspection = false;  // data counts when it is seen, not when acknowledged
    bool drop_invalid = false;
    bool midstream;
    bool one_sided = false;
    bool liberal_timestamps = false;
    bool bypass_at_depth = false;
    bool inspect_raw = false;
};

extern const SettingRows stream_rows;

}  // namespace hornbill
