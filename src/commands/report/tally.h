#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "commands/report/texts.h"

namespace hornbill::report {

// Adds up amounts by name, to find the largest. With too many names it forgets the smaller half,
// so a total can be too low, by no more than `error`.
class Tally {
public:
    struct Entry {
        Bytes name;
        std::uint64_t amount;
    };

    // An empty name is not counted.
    void add(Bytes name, std::uint64_t amount = 1);

    // Largest first, and equals by name. The names last until the next `add`.
    std::vector<Entry> largest(std::size_t count) const;
    std::size_t size() const { return amounts_.size(); }
    std::uint64_t error() const { return error_; }
    bool has_forgotten() const { return has_forgotten_; }

private:
    void forget_the_smaller_half();

    TextMap<std::uint64_t> amounts_;
    std::uint64_t error_ = 0;
    bool has_forgotten_ = false;
};

}  // namespace hornbill::report
