#include "protocol/frames.h"

#include <algorithm>

namespace hornbill {

void Frames::add(std::size_t type, std::uint64_t offset, std::optional<std::uint64_t> size,
                 TransactionId transaction) {
    if (Frame* frame = latest(type); frame != nullptr && frame->offset == offset) {
        if (size) frame->size = size;
        if (transaction) frame->transaction = transaction;
        return;
    }
    PoolVector<Frame>& frames = marked[direction_];
    if (frames.size() == most_frames) {
        limits_hit_.add(CommonLimit{"open_frames"});
        frames.erase(frames.begin());
    }
    frames.push_back(
        {++count_[direction_], offset, size, transaction, static_cast<std::uint8_t>(type)});
}

Frame* Frames::latest(std::size_t type) {
    if (!wants(type)) return nullptr;
    PoolVector<Frame>& frames = marked[direction_];
    const auto found = std::ranges::find(frames.rbegin(), frames.rend(), type, &Frame::type);
    return found == frames.rend() ? nullptr : &*found;
}

}  // namespace hornbill
