#include "protocol/body.h"

#include <algorithm>

namespace hornbill {
namespace {

// It covers the usual body limit, and the three windows that Suricata keeps at most.
std::uint64_t longest_whole_body(const Body::Settings& settings) {
    const std::uint64_t window = std::max(settings.minimal_inspect_size, settings.inspect_window);
    return std::max(std::uint64_t{128} << 10U, 3 * window);
}

}  // namespace

void Body::append(Bytes bytes) {
    if (closed_) return;
    if (settings_.wanted) {
        const bool stays_whole =
            settings_.keeps_start && size_ + bytes.size() <= longest_whole_body(settings_);
        // Bytes are dropped here, not when inspected, so that the alert can still show them.
        if (!stays_whole && inspected_ > settings_.minimal_inspect_size) {
            const std::uint64_t needed = size_ - inspected_ + settings_.inspect_window;
            if (kept_.size() > needed) kept_.drop_front(kept_.size() - needed);
        }
        kept_.append(bytes);
    }
    size_ += bytes.size();
}

std::optional<Window> Body::window(bool flow_ends) const {
    if (inspected_ == size_ || !settings_.wanted) return std::nullopt;
    const bool is_last = closed_ || flow_ends;
    if (size_ < settings_.minimal_inspect_size && !is_last && !settings_.inspect_at_once)
        return std::nullopt;

    // New bytes are topped up to a whole window with old ones, or overlap them by a quarter.
    std::uint64_t overlap = inspected_;
    if (inspected_ > settings_.minimal_inspect_size) {
        const std::uint64_t fresh = size_ - inspected_;
        const std::uint64_t window = settings_.inspect_window;
        overlap = std::min(inspected_, fresh < window ? window - fresh : window / 4);
    }
    const std::uint64_t offset = inspected_ - overlap;
    return Window{last(kept_.view(), size_ - offset), offset, is_last};
}

void Body::mark_inspected(bool flow_ends) {
    if (window(flow_ends)) inspected_ = size_;
}

}  // namespace hornbill
