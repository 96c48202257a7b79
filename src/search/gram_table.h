#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "search/gram_index.h"
#include "search/literal.h"

namespace hornbill {

// Finds literals anywhere in a buffer. Each is filed under one of its grams. If the table looks at
// only every second or fourth place, it files a gram for each way that the literal can lie.
class GramTable {
public:
    struct Mesh {
        std::size_t width, stride;

        auto operator<=>(const Mesh&) const = default;
    };

    // The quickest mesh that can find it, in buffers that are long or short.
    static Mesh mesh_for(const Literal& literal, bool long_buffers);

    // `members` index `literals`.
    GramTable(std::span<const Literal> literals, std::span<const std::uint32_t> members, Mesh mesh,
              Vectors vectors);

    // Calls `found(index)` for each literal that occurs, at least once.
    template <typename Found>
    void scan(Bytes bytes, std::span<const Literal> literals, Found found) const {
        if (mesh_.stride == 4) {
            scan_by<std::uint64_t, 4>(bytes, literals, found);
        } else if (mesh_.stride == 2) {
            scan_by<std::uint32_t, 2>(bytes, literals, found);
        } else if (mesh_.width == 4) {
            scan_by<std::uint32_t, 1>(bytes, literals, found);
        } else if (mesh_.width == 2) {
            scan_by<std::uint16_t, 1>(bytes, literals, found);
        } else {
            scan_by<std::uint8_t, 1>(bytes, literals, found);
        }
    }

private:
    template <typename Word, std::size_t stride, typename Found>
    void scan_by(Bytes bytes, std::span<const Literal> literals, Found found) const {
        const Bytes searched = first(bytes, latest_end_);
        if (searched.size() < sizeof(Word)) return;
        std::uint32_t latest_found = UINT32_MAX;
        const auto look_at = [&](std::size_t at) {
            const std::uint64_t gram = gram_at<Word>(bytes, at);
            for (const GramIndex::Entry& entry : index_.bucket_of(gram))
                if (entry.gram == gram && entry.literal != latest_found && entry.fits(bytes, at) &&
                    literals[entry.literal].is_at(bytes, at - entry.offset))
                    found(latest_found = entry.literal);
        };
        GramIndex::Sieve sieve{bytes.size() - std::min(bytes.size(), reach_from_end_)};
        while (sieve.at + sizeof(Word) <= searched.size()) {
            index_.sift<Word, stride>(searched, sieve);
            const std::span hits = std::span{sieve.hits}.first(sieve.count);
            for (const std::size_t at : hits)
                __builtin_prefetch(index_.bucket_of(gram_at<Word>(bytes, at)).data());
            for (const std::size_t at : hits) look_at(at);
        }
        // A gram that reaches past its literal cannot find it at the very end.
        if (const std::size_t last = searched.size() - sizeof(Word);
            stride == 2 && index_.may_have(gram_at<Word>(bytes, last)))
            look_at(last);
    }

    GramIndex index_;
    Mesh mesh_;
    std::size_t latest_end_ = 0;
    std::size_t reach_from_end_ = 0;
};

}  // namespace hornbill
