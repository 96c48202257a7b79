#include "base/stats.h"

namespace hornbill {

void Stats::raise_to(std::string_view name, std::uint64_t peak) {
    std::uint64_t& highest = peaks_[std::string{name}];
    highest = std::max(highest, peak);
    values_[std::string{name}] = highest;
}

void Stats::merge(const Stats& other) {
    for (const auto& [name, value] : other.values_) {
        if (other.peaks_.contains(name)) {
            raise_to(name, value);
        } else {
            add(name, value);
        }
    }
}

std::uint64_t Stats::operator[](std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? 0 : found->second;
}

}  // namespace hornbill
