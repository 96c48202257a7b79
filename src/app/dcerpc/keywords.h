// The rows of the DCERPC keywords, for each protocol that carries calls. `call_of` gives the call
// of one of its transactions, or null.
#pragma once

#include "app/dcerpc/call.h"
#include "protocol/keyword.h"

namespace hornbill::dcerpc {

using CallOf = const Call* (*)(const Transaction&);

TransactionTest compile_interface(std::string_view argument, CallOf call_of);
TransactionTest compile_opnum(std::string_view argument, CallOf call_of);

inline constexpr Readiness from_the_start{0, 0};

template <CallOf call_of>
inline constexpr TransactionKeyword interface_keyword{
    "dcerpc.iface", "The UUID of the interface that a request calls, and optionally its version",
    from_the_start, [](std::string_view argument) { return compile_interface(argument, call_of); },
    "dce_iface"};

template <CallOf call_of>
inline constexpr TransactionKeyword opnum_keyword{
    "dcerpc.opnum", "The operation that a request calls, among a list of numbers and ranges",
    from_the_start, [](std::string_view argument) { return compile_opnum(argument, call_of); },
    "dce_opnum"};

template <CallOf call_of>
std::optional<Bytes> read_stub(const Transaction& transaction, const BufferRequest& request) {
    const Call* call = call_of(transaction);
    if (call == nullptr || call->parts[request.direction].stub.empty()) return std::nullopt;
    return call->parts[request.direction].stub.view();
}

template <CallOf call_of>
inline constexpr StickyBuffer stub_buffer{.name = "dcerpc.stub_data",
                                          .help = "The stub data of a request or response",
                                          .ready = from_the_start,
                                          .read = read_stub<call_of>,
                                          .aliases = {"dce_stub_data"}};

}  // namespace hornbill::dcerpc
