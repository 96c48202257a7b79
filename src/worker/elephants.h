#pragma once

#include <tuple>

#include "flow/rate_meter.h"
#include "worker/tracked_flow.h"

namespace hornbill {

// For each packet that the flow has counted.
inline void track_rate(TrackedFlow& flow, const PacketContext& context, RateTracking tracking,
                       Counters& counters) {
    const Direction direction = context.direction;
    if (flow.is_elephant[direction]) return;
    auto& meters = flow.notes.make_tallies().rates;
    if (!meters) meters = make_owned<std::array<RateMeter, 2>>(flow.notes.variables.memory());
    const Endpoints ends = flow.endpoints(direction);
    const bool is_lower =
        std::tie(ends.source, ends.source_port) < std::tie(ends.destination, ends.destination_port);
    if ((*meters)[is_lower ? 0 : 1].add(flow.last_seen, context.packet.layer->bytes.size(),
                                        tracking.interval) < tracking.bytes)
        return;
    flow.is_elephant[direction] = true;
    if (!flow.is_elephant[opposite(direction)]) ++counters["flow.elephant"];
    ++(direction == Direction::to_server ? counters["flow.elephant_toserver"]
                                         : counters["flow.elephant_toclient"]);
}

}  // namespace hornbill
