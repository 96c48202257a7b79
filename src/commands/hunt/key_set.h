#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hornbill::hunt {

// The hash that a layer is steered by. Flows that share one simply travel together.
using Key = std::uint32_t;

// It is asked about every packet, so it has open addressing. Keys 0 and 1 count as the same.
class KeySet {
public:
    KeySet() = default;
    explicit KeySet(std::span<const Key> keys) { insert(keys); }

    bool contains(Key key) const { return slots_[slot_of(key)] != 0; }
    void insert(Key key) {
        Key& slot = slots_[slot_of(key)];
        if (slot != 0) return;
        slot = stored(key);
        keys_.push_back(slot);
        if (2 * keys_.size() < slots_.size()) return;
        slots_.assign(2 * slots_.size(), 0);
        for (const Key each : keys_) slots_[slot_of(each)] = each;
    }
    void insert(std::span<const Key> keys) {
        for (const Key key : keys) insert(key);
    }
    const std::vector<Key>& keys() const { return keys_; }

private:
    static Key stored(Key key) { return key == 0 ? 1 : key; }
    std::size_t slot_of(Key key) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t at = stored(key) & mask;
        while (slots_[at] != 0 && slots_[at] != stored(key)) at = (at + 1) & mask;
        return at;
    }

    std::vector<Key> slots_ = std::vector<Key>(256);
    std::vector<Key> keys_;
};

}  // namespace hornbill::hunt
