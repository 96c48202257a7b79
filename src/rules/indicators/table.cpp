#include "rules/indicators/table.h"

#include <tuple>

namespace hornbill::ioc {

void Table::add(std::string_view key, const Listing& listing) {
    const std::string_view text = listing.text == key ? "" : listing.text;
    entries_.push_back({hash_of(key), bytes_.size(), listing.file, listing.line,
                        static_cast<std::uint16_t>(key.size()),
                        static_cast<std::uint16_t>(text.size()), listing.port});
    bytes_.append(key).append(text);
}

void Table::finish() {
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
        return std::tie(a.hash, a.port, a.start) < std::tie(b.hash, b.port, b.start);
    });
    const auto repeats = std::ranges::unique(entries_, [&](const Entry& a, const Entry& b) {
        return a.hash == b.hash && a.port == b.port && key_of(a) == key_of(b);
    });
    entries_.erase(repeats.begin(), repeats.end());
    constexpr std::size_t keys_in_a_word = 4;  // then one absent key in 200 passes
    filter_.assign((entries_.size() / keys_in_a_word) + 1, 0);
    for (const Entry& entry : entries_) filter_[word_of(entry.hash)] |= bits_of(entry.hash);
}

Listing Table::listing_of(const Entry& entry) const {
    const auto text =
        std::string_view{bytes_}.substr(entry.start + entry.key_size, entry.text_size);
    return {entry.file, entry.line, text.empty() ? key_of(entry) : text, entry.port};
}

}  // namespace hornbill::ioc
