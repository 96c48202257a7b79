#pragma once

#include <cstdint>
#include <span>

#include "detect/gram_index.h"
#include "detect/literal.h"

namespace hornbill {

// The portable matcher. Each literal is filed under one of its grams, of 1, 2 or 4 bytes. It builds
// in microseconds, and is as quick as a vector scanner on short buffers. With grams of 8 bytes it
// is so on long ones too: it then looks at every fourth place only, and files a gram for each way
// that a literal can lie.
class GramTable {
public:
    // The width that suits a literal.
    static std::size_t width_for(const Literal& literal, bool long_buffers);

    // `members` index `literals`.
    GramTable(std::span<const Literal> literals, std::span<const std::uint32_t> members,
              std::size_t width, bool vectorised);

    // Calls `found(index)` for each occurrence.
    template <typename Found>
    void scan(Bytes bytes, std::span<const Literal> literals, Found found) const {
        if (width_ == 8) {
            scan_by<std::uint64_t>(bytes, literals, found);
        } else if (width_ == 4) {
            scan_by<std::uint32_t>(bytes, literals, found);
        } else if (width_ == 2) {
            scan_by<std::uint16_t>(bytes, literals, found);
        } else {
            scan_by<std::uint8_t>(bytes, literals, found);
        }
    }

private:
    template <typename Word, typename Found>
    void scan_by(Bytes bytes, std::span<const Literal> literals, Found found) const {
        const Bytes searched = first(bytes, latest_end_);
        GramIndex::Sieve sieve{bytes.size() - std::min(bytes.size(), reach_from_end_)};
        while (sieve.at + sizeof(Word) <= searched.size()) {
            index_.sift<Word>(searched, sieve);
            for (const std::size_t at : std::span{sieve.hits}.first(sieve.count)) {
                const std::uint64_t gram = gram_at<Word>(bytes, at);
                for (const GramIndex::Entry& entry : index_.bucket_of(gram))
                    if (entry.gram == gram && entry.offset <= at &&
                        literals[entry.literal].is_at(bytes, at - entry.offset))
                        found(entry.literal);
            }
        }
    }

    GramIndex index_;
    std::size_t width_;
    std::size_t latest_end_ = 0;
    std::size_t reach_from_end_ = 0;
};

}  // namespace hornbill
