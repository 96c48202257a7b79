// A snapshot of a worker's counters.
#include <algorithm>

#include "worker/worker.h"

namespace hornbill {

Stats Worker::stats() {
    Stats stats;
    counters_.report(stats);
    headers_.report(stats, "decoder.");
    for (std::size_t event = 0; event < decode_event_names.size(); ++event) {
        const std::string name{decode_event_names[event]};
        stats.add((name == "too_many_layers" ? "decoder." : "decoder.event.") + name,
                  decode_events_.at(event));
    }
    for (std::size_t state = 0; state < final_tcp_states_.size(); ++state)
        stats.add(fmt::format("flow.end.tcp_state.{}", name_of(static_cast<TcpState>(state))),
                  final_tcp_states_[state]);
    tcp_.counters.report(stats, "tcp.");
    stats.add("tcp.reassembly_memuse", tcp_.stream_memory.bytes_in_use());
    stats.add("tcp.active_sessions", sessions_);
    stats.add("flow.active", flows_.size());
    const std::uint64_t pressure =
        std::max(100 * flows_.size() / budget_.flows,
                 100 * tcp_.stream_memory.bytes_in_use() / std::max<std::uint64_t>(tcp_.memcap, 1));
    stats.raise_to("memcap.pressure", pressure);
    highest_pressure_ = std::max(highest_pressure_, pressure);
    stats.raise_to("memcap.pressure_max", highest_pressure_);
    reporter_.report(stats);
    app_.report(stats);
    enforcer_.report(stats);
    if (detector_) detector_->report(stats);
    return stats;
}

}  // namespace hornbill
