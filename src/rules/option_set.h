#pragma once

#include <cstddef>
#include <cstdint>

namespace hornbill {

// The options in a rule's text that one of its parts was made from: the first, and those soon after
// that modify it. They count from 1, and 0 is the header's protocol, which may have a hook.
class OptionSet {
public:
    OptionSet() = default;
    explicit OptionSet(std::size_t option)
        : first_{static_cast<std::uint16_t>(option)}, members_{1} {}

    bool operator==(const OptionSet&) const = default;
    bool empty() const { return members_ == 0; }
    bool has(std::size_t option) const {
        return option - first_ < reach && (members_ >> (option - first_) & 1) != 0;
    }

    void add(std::size_t option) {
        if (empty()) *this = OptionSet{option};
        if (option - first_ < reach)
            members_ |= static_cast<std::uint16_t>(1U << (option - first_));
    }

private:
    static constexpr std::size_t reach = 16;  // so that it fits into a step's padding

    std::uint16_t first_ = 0, members_ = 0;
};

// The function of a test or an effect, with where it was written.
template <typename Function>
struct Written : Function {
    OptionSet origin{};
};

}  // namespace hornbill
