#include "capture/file/read_ahead.h"

#include "base/error.h"

namespace hornbill {

void ReadAhead::prepare(const std::deque<std::string>& waiting) try {
    while (count_ < std::min(most_files_, waiting.size())) {
        const std::string& path = waiting[count_];
        const std::optional<FileVersion> version = FileVersion::of(path);
        if (!version || is_stream(path)) return;
        std::unique_ptr<Input> input = open_input(path);
        if (!input->is_compressed()) return;
        const std::scoped_lock lock{mutex_};
        opened_.push_back({path, version, std::make_shared<InputAhead>(std::move(input), held_)});
        ++count_;
    }
} catch (const Error&) {
    return;
}

std::optional<ReadAhead::Opened> ReadAhead::take(const std::string& path) {
    const std::scoped_lock lock{mutex_};
    if (opened_.empty() || opened_.front().path != path) return std::nullopt;
    Opened next = std::move(opened_.front());
    opened_.pop_front();
    --count_;
    return next;
}

bool ReadAhead::work() {
    for (std::size_t index = 0; index < count_ && held_ < most_bytes_; ++index) {
        std::unique_lock lock{mutex_};
        if (index >= opened_.size()) break;
        const std::shared_ptr<InputAhead> input = opened_[index].input;
        lock.unlock();
        if (input->read_ahead()) return true;
    }
    return false;
}

}  // namespace hornbill
