// What to do with traffic that cannot be inspected as it should.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/stats.h"
#include "config/row.h"
#include "flow/verdict.h"

namespace hornbill {

enum class Policy : std::uint8_t {
    ignore,
    pass_packet,
    pass_flow,
    bypass,
    drop_packet,
    drop_flow,
    reject,
    reject_both,
};

std::string_view name_of(Policy policy);

enum class Exception : std::uint8_t {
    defrag_memcap,
    session_memcap,
    reassembly_memcap,
    flow_memcap,
    midstream,
    parser_error,
};

struct ExceptionKind {
    std::string_view target;
    Counter counters;
    DropReason reason;
    bool has_flow = true;
};

inline constexpr auto exception_kinds = std::to_array<ExceptionKind>({
    {"defrag_memcap", "exception_policy.defrag.memcap.*", DropReason::defrag_memcap, false},
    {"stream_memcap", "exception_policy.tcp.ssn_memcap.*", DropReason::session_memcap},
    {"stream_reassembly_memcap", "exception_policy.tcp.reassembly.*", DropReason::reassembly},
    {"flow_memcap", "exception_policy.flow.memcap.*", DropReason::flow_memcap, false},
    {"stream_midstream", "exception_policy.tcp.midstream.*", DropReason::midstream},
    {"app_layer_error", "exception_policy.app_layer.error.*", DropReason::parser_error},
});

constexpr std::size_t index_of(Exception exception) { return static_cast<std::size_t>(exception); }

// By Exception.
template <typename T>
using PerException = std::array<T, exception_kinds.size()>;

// With `ips`, packets get verdicts.
PerException<Policy> exception_policies(const Setting& config, bool ips);
// The setting `stream.midstream`, on which a policy depends.
bool picks_up_midstream(const Setting& config, bool ips);

extern const SettingRows exception_rows;

}  // namespace hornbill
