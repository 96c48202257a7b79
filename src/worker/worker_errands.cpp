#include "worker/worker.h"

#include <utility>

namespace hornbill {

bool Worker::is_new_request(std::uint64_t request) {
    return request != 0 && std::exchange(latest_request_, request) != request;
}

// At the batch's very end, so that no other worker waits for this one to get past a packet.
void Worker::run(const Errand& errand, const Batch& batch) {
    if (errand.for_each_flow) flows_.for_each(std::cref(errand.for_each_flow));
    if (!errand.in_turn || index_ != 0) return;
    gate_.move(index_, {batch.next_serial() - 1, Position::after_flows});
    gate_.wait_for_turn(index_);
    errand.in_turn(detection_.hosts);
}

}  // namespace hornbill
