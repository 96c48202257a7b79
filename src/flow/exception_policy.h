// What to do with traffic that cannot be inspected as it should.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "config/setting.h"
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

// The flow table and IP reassembly always make room, so they have no exception.
enum class Exception : std::uint8_t { reassembly_memcap, midstream, parser_error };

struct ExceptionKind {
    std::string_view setting, target, counter;
    DropReason reason;
};

inline constexpr auto exception_kinds = std::to_array<ExceptionKind>({
    {"stream.reassembly.memcap-policy", "stream_reassembly_memcap", "tcp.reassembly",
     DropReason::reassembly},
    {"stream.midstream-policy", "stream_midstream", "tcp.midstream", DropReason::midstream},
    {"app-layer.error-policy", "app_layer_error", "app_layer.error", DropReason::parser_error},
});

// By Exception.
template <typename T>
using PerException = std::array<T, exception_kinds.size()>;

// Whether packets get verdicts.
bool is_ips_mode(const Setting& config);
// For a setting that is off by default, and whose `auto` is on except in IPS mode.
bool is_on_unless_inline(const Setting& config, std::string_view key);

PerException<Policy> exception_policies(const Setting& config);

}  // namespace hornbill
