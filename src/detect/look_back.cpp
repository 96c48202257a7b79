#include "detect/look_back.h"

#include "search/find.h"

namespace hornbill {

void LookBack::add(const Steps& steps) {
    for (const Step& step : steps) {
        const auto* content = std::get_if<Content>(&step);
        const bool floats =
            content != nullptr && !content->negated && !content->offset && !content->depth;
        const bool follows = floats && &step != steps.data() &&
                             (!content->distance ||
                              (!content->distance->is_variable && content->distance->value >= 0));
        if (floats && !content->is_relative()) {
            openers_.push_back(content);
        } else if (!follows) {
            needs_all_ = true;
        }
    }
}

std::size_t LookBack::needless(Bytes kept) const {
    if (needs_all_) return 0;
    std::size_t count = kept.size();
    for (const Content* opener : openers_)
        count = std::min({count, find_pattern(kept, opener->pattern, opener->nocase),
                          kept.size() - std::min(kept.size(), opener->pattern.size())});
    return count;
}

}  // namespace hornbill
