#include "order/merge.h"

#include <algorithm>

#include "base/prefetch.h"

namespace hornbill {

void Merge::start(std::span<const EventBuffer> workers, std::size_t lane) {
    heads_.clear();
    for (std::size_t worker = 0; worker < workers.size(); ++worker)
        if (const auto& own = workers[worker].lane(lane); !own.stretches.empty())
            heads_.push_back({own.stretches.front().position, &own, worker});
    std::make_heap(heads_.begin(), heads_.end());
}

Merge::Piece Merge::take() {
    std::pop_heap(heads_.begin(), heads_.end());
    Head& head = heads_.back();
    const auto& stretches = head.lane->stretches;
    const std::size_t start = head.next == 0 ? 0 : stretches[head.next - 1].end;
    head.next = heads_.size() == 1 ? stretches.size() : head.next + 1;
    const Piece piece{head.worker,
                      head.lane->text.view().substr(start, stretches[head.next - 1].end - start)};
    if (head.next == stretches.size()) {
        heads_.pop_back();
    } else {
        head.position = stretches[head.next].position;
        prefetch(first(after(head.lane->text.view(), stretches[head.next - 1].end), 512));
        std::push_heap(heads_.begin(), heads_.end());
    }
    return piece;
}

}  // namespace hornbill
