#pragma once

#include <cstdint>
#include <map>

namespace hornbill {

// Counts the commonest of any number of keys in bounded memory (Misra and Gries, "Finding repeated
// elements", 1982). A key that makes up more than 1 / capacity of all is never lost.
template <typename Key>
class Frequent {
public:
    explicit Frequent(std::size_t capacity) : capacity_{capacity} {}

    void add(const Key& key) {
        ++counts_[key];
        if (counts_.size() <= capacity_) return;
        is_exact_ = false;
        for (auto each = counts_.begin(); each != counts_.end();)
            each = --each->second == 0 ? counts_.erase(each) : std::next(each);
    }

    const std::map<Key, std::uint64_t>& counts() const { return counts_; }
    // Otherwise the counts are lower bounds.
    bool is_exact() const { return is_exact_; }

private:
    std::size_t capacity_;
    std::map<Key, std::uint64_t> counts_;
    bool is_exact_ = true;
};

}  // namespace hornbill
