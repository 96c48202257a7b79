#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "detect/literal.h"

namespace hornbill {

// Finds literals that can be at only one place, or a few. Each is filed under one of its bytes, in
// the column for that byte's place, so a scan reads a few dozen bytes however long the buffer is.
class AnchorTable {
public:
    static bool suits(const Literal& literal);

    AnchorTable() = default;
    // `members` index `literals`.
    AnchorTable(std::span<const Literal> literals, std::span<const std::uint32_t> members);

    // Calls `found(index)` for each occurrence.
    template <typename Found>
    void scan(Bytes bytes, std::span<const Literal> literals, Found found) const {
        for (const Column& column : columns_) {
            if (column.place >= bytes.size()) return;
            const std::uint8_t byte = octet(bytes[column.place]);
            if (!column.filed[byte]) [[likely]]
                continue;
            for (const Entry& entry : buckets_[column.first_bucket + byte]) {
                const bool differs =
                    entry.start + sizeof entry.head <= bytes.size() &&
                    (load_word<std::uint64_t>(bytes, entry.start) & entry.mask) != entry.head;
                if (!differs && literals[entry.literal].is_at(bytes, entry.start))
                    found(entry.literal);
            }
        }
    }

private:
    struct Entry {
        std::uint64_t head, mask;  // the first bytes, less the bit that tells the cases apart
        std::uint32_t start;
        std::uint32_t literal;
    };
    struct Column {
        std::uint32_t place;
        std::uint32_t first_bucket;
        std::bitset<256> filed;
    };

    void add(const Literal& literal, std::uint32_t index, std::size_t start);
    std::size_t best_place(const Literal& literal, std::size_t start) const;

    std::vector<Column> columns_;  // by place
    std::vector<std::vector<Entry>> buckets_;
};

}  // namespace hornbill
