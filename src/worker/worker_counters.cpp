// A snapshot of a worker's counters.
#include "worker/worker.h"

namespace hornbill {

Stats Worker::stats() {
    Stats stats;
    counters_.report(stats);
    tcp_.counters.report(stats);
    headers_.for_each([&](std::string_view header, std::uint64_t count) {
        stats.add(counter_named(fmt::format("decoder.{}", header)), count);
    });
    decode_events_.for_each([&](std::string_view event, std::uint64_t count) {
        if (event == "too_many_layers") {
            stats.add("decoder.too_many_layers", count);
        } else if (settings_.outputs.stats.decoder_events) {
            stats.add("decoder.event.*", event, count);
        }
    });
    if (settings_.outputs.stats.stream_events)
        stream_events_.for_each([&](std::string_view event, std::uint64_t count) {
            stats.add("stream.*", event, count);
        });
    using enum TcpState;
    for (const TcpState state : {none, syn_sent, syn_recv, established, fin_wait1, fin_wait2,
                                 time_wait, last_ack, close_wait, closing, closed})
        stats.add("flow.end.tcp_state.*", name_of(state),
                  final_tcp_states_[static_cast<std::size_t>(state)]);
    stats.add("flow.memuse", flows_.size() * sizeof(TrackedFlow));
    stats.add("tcp.memuse", sessions_ * sizeof(TcpSession));
    stats.add("tcp.reassembly_memuse", tcp_.stream_memory.bytes_in_use());
    stats.add("tcp.active_sessions", sessions_);
    stats.add("flow.active", flows_.size());
    outputs_.report(stats);
    app_.report(stats);
    enforcer_.report(stats);
    detection_.hosts.report(stats);
    if (detector_) detector_->report(stats);
    return stats;
}

}  // namespace hornbill
