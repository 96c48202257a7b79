#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "search/gram_index.h"
#include "search/literal.h"

namespace hornbill {

// Finds literals that can be at only one place, or a few. Each is filed under a gram together with
// that gram's place, so a scan makes a few dozen lookups however long the buffer is.
class AnchorTable {
public:
    static bool suits(const Literal& literal);

    AnchorTable() = default;
    // `members` index `literals`.
    AnchorTable(std::span<const Literal> literals, std::span<const std::uint32_t> members);

    // Calls `found(index)` for each occurrence.
    template <typename Found>
    void scan(Bytes bytes, std::span<const Literal> literals, Found found) const {
        scan_by<std::uint8_t>(bytes, literals, found);
        scan_by<std::uint16_t>(bytes, literals, found);
        scan_by<std::uint32_t>(bytes, literals, found);
    }

private:
    // The cases of a letter are told apart later, but a single byte says too little to blur it.
    static std::uint64_t key_of(Bytes bytes, std::size_t at, std::size_t width,
                                std::uint64_t place);
    template <typename Word>
    static std::uint64_t key_of(Bytes bytes, std::size_t at, std::uint64_t place) {
        return (place * 8 + sizeof(Word)) << 32U |
               (sizeof(Word) == 1 ? octet(bytes[at]) : gram_at<Word>(bytes, at));
    }

    template <typename Word, typename Found>
    void scan_by(Bytes bytes, std::span<const Literal> literals, Found found) const {
        for (const std::uint32_t place : places_[sizeof(Word) / 2]) {
            if (place + sizeof(Word) > bytes.size()) return;
            const std::uint64_t key = key_of<Word>(bytes, place, place);
            if (!index_.may_have(key)) [[likely]]
                continue;
            for (const GramIndex::Entry& entry : index_.bucket_of(key))
                if (entry.gram == key && entry.fits(bytes, place) &&
                    literals[entry.literal].is_at(bytes, place - entry.offset))
                    found(entry.literal);
        }
    }

    std::array<std::vector<std::uint32_t>, 3> places_;  // in order, for grams of 1, 2 and 4 bytes
    GramIndex index_;
};

}  // namespace hornbill
