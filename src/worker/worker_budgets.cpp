// How a worker keeps within its share of the memory caps. It ends the flows that are least worth
// keeping, so that a flood cannot shut out what comes after it.
#include <algorithm>

#include "worker/worker.h"

namespace hornbill {

Worker::Budget::Budget(const Settings& settings, std::size_t workers)
    : flows{std::max<std::size_t>(settings.flows.memcap / FlowSettings::bytes_per_flow / workers,
                                  1)},
      sessions{std::max<std::size_t>(
          settings.streams.session_memcap / StreamSettings::bytes_per_session / workers, 1)},
      parser_bytes{settings.engine.parser_memcap / workers} {}

void Worker::make_room(const Packet& packet) {
    while (sessions_ > budget_.sessions) {
        ++tcp_.counters["tcp.ssn_memcap_drop"];
        end_flow(flows_.tcp_least_worth_keeping(), FlowEnd::forced, packet.time());
    }
    if (tcp_.is_short_of_memory(packet.payload.size()))
        counters_["unseen.reassembly_memcap"] += end_largest_flows(
            tcp_.stream_memory, tcp_.memcap, packet.time(),
            [](const TrackedFlow& flow) { return flow.tcp ? flow.tcp->memory_held() : 0; });
    if (parser_memory_.bytes_in_use() > budget_.parser_bytes)
        counters_["unseen.app_layer_memcap"] += end_largest_flows(
            parser_memory_, budget_.parser_bytes, packet.time(), [](const TrackedFlow& flow) {
                return flow.parser_state
                           ? sizeof(ParserState) + static_cast<std::size_t>(flow.parser_state->held)
                           : 0;
            });
}

// Finding them takes a look at every flow, so a quarter of the cap is freed at a time.
std::size_t Worker::end_largest_flows(const Pool& memory, std::uint64_t cap, Time now,
                                      std::size_t (*size_of)(const TrackedFlow&)) {
    struct Holder {
        std::size_t size;
        TrackedFlow* flow;
    };
    std::pmr::vector<Holder> holders{&pool_};
    flows_.for_each([&](TrackedFlow& flow) {
        if (const std::size_t size = size_of(flow)) holders.push_back({size, &flow});
    });
    std::ranges::sort(holders, [](const Holder& a, const Holder& b) {
        return a.size != b.size ? a.size > b.size : a.flow->first_serial < b.flow->first_serial;
    });
    std::size_t ended = 0;
    for (; ended < holders.size() && memory.bytes_in_use() > cap / 4 * 3; ++ended)
        end_flow(*holders[ended].flow, FlowEnd::forced, now);
    return ended;
}

}  // namespace hornbill
