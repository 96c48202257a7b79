// What to do with traffic that cannot be inspected as it should.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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

// The flow table and IP reassembly always make room, so they have no exception.
enum class Exception : std::uint8_t { reassembly_memcap, midstream, parser_error };

struct ExceptionKind {
    std::string_view target, counter;
    DropReason reason;
};

inline constexpr auto exception_kinds = std::to_array<ExceptionKind>({
    {"stream_reassembly_memcap", "tcp.reassembly", DropReason::reassembly},
    {"stream_midstream", "tcp.midstream", DropReason::midstream},
    {"app_layer_error", "app_layer.error", DropReason::parser_error},
});

// By Exception.
template <typename T>
using PerException = std::array<T, exception_kinds.size()>;

// With `ips`, packets get verdicts.
PerException<Policy> exception_policies(const Setting& config, bool ips);
// The setting `stream.midstream`, on which a policy depends.
bool picks_up_midstream(const Setting& config, bool ips);

extern const SettingRows exception_rows;

}  // namespace hornbill
