#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace hornbill::ioc {

// An indicator, and where it is listed.
struct Listing {
    std::uint32_t file = 0, line = 0;
    std::string_view text;
    std::uint16_t port = 0;
};

// Listings by key, in three flat arrays. Nearly every lookup fails, and does so on one word of a
// Bloom filter, so that a million keys take two megabytes of cache.
class Table {
public:
    void add(std::string_view key, const Listing& listing);
    // Before any lookup. Of listings with the same key and port, the first stays.
    void finish();

    bool empty() const { return entries_.empty(); }

    template <typename Visit>
    void find(std::string_view key, Visit visit) const {
        if (empty()) return;
        const std::uint64_t hash = hash_of(key);
        if ((filter_[word_of(hash)] & bits_of(hash)) != bits_of(hash)) return;
        for (const Entry& entry : std::ranges::equal_range(entries_, hash, {}, &Entry::hash))
            if (key_of(entry) == key) visit(listing_of(entry));
    }

    bool has(std::string_view key) const {
        bool has_any = false;
        find(key, [&](const Listing&) { has_any = true; });
        return has_any;
    }

private:
    struct Entry {
        std::uint64_t hash;
        std::uint64_t start;  // of the key, which the text follows unless it is the same
        std::uint32_t file, line;
        std::uint16_t key_size, text_size, port;
    };

    static std::uint64_t hash_of(std::string_view key) { return mix(TextHash{}(key), 0); }
    static std::uint64_t bits_of(std::uint64_t hash) {
        const auto bit = [hash](unsigned shift) {
            return std::uint64_t{1} << (hash >> shift & 63U);
        };
        return bit(0) | bit(6) | bit(12) | bit(18);
    }
    std::size_t word_of(std::uint64_t hash) const { return (hash >> 32U) * filter_.size() >> 32U; }
    std::string_view key_of(const Entry& entry) const {
        return std::string_view{bytes_}.substr(entry.start, entry.key_size);
    }
    Listing listing_of(const Entry& entry) const;

    std::vector<std::uint64_t> filter_;
    std::vector<Entry> entries_;  // by hash
    std::string bytes_;
};

}  // namespace hornbill::ioc
