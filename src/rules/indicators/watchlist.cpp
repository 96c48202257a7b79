#include "rules/indicators/watchlist.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/interval_set.h"
#include "base/text.h"
#include "rules/indicators/url.h"

namespace hornbill::ioc {
namespace {

class PrefixKey {
public:
    explicit PrefixKey(const Prefix& prefix)
        : bytes_{std::bit_cast<decltype(bytes_)>(
              std::array{(std::uint64_t{prefix.host_bits} << 56U) + prefix.first.version,
                         prefix.first.high, prefix.first.low})} {}

    std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

private:
    std::array<char, 3 * sizeof(std::uint64_t)> bytes_;
};

std::size_t family_of(const Address& address) { return address.version == 6 ? 1 : 0; }

std::size_t dots_in(std::string_view name) {
    return static_cast<std::size_t>(std::ranges::count(name, '.'));
}

}  // namespace

void Watchlist::add(const Indicator& indicator, std::size_t line) {
    const Listing listing{static_cast<std::uint32_t>(files_.size() - 1),
                          static_cast<std::uint32_t>(line), indicator.text, indicator.port};
    Table& own = tables_[static_cast<std::size_t>(indicator.kind)];
    if (indicator.kind == Kind::address) {
        own.add(PrefixKey{{indicator.first}}.view(), listing);
    } else if (indicator.kind == Kind::network) {
        add_range(indicator.first, indicator.last, listing);
    } else {
        own.add(indicator.key, listing);
    }
    if (indicator.kind == Kind::domain) depths_.set(dots_in(indicator.key));
    if (indicator.kind == Kind::url) url_hosts_.add(cut(indicator.key, '/').before, {});
}

// As the fewest networks that cover it.
void Watchlist::add_range(Address lowest, const Address& highest, const Listing& listing) {
    std::vector<unsigned>& sizes = host_bits_[family_of(lowest)];
    const unsigned width = lowest.version == 6 ? 128 : 32;
    const auto fits = [&](unsigned bits) {
        return bits <= width && lowest.with_low_bits(bits, false) == lowest &&
               lowest.with_low_bits(bits, true) <= highest;
    };
    while (true) {
        Prefix prefix{lowest};
        while (fits(prefix.host_bits + 1)) ++prefix.host_bits;
        tables_[static_cast<std::size_t>(Kind::network)].add(PrefixKey{prefix}.view(), listing);
        if (std::ranges::find(sizes, prefix.host_bits) == sizes.end())
            sizes.push_back(prefix.host_bits);
        network_starts_.push_back(lowest);
        if (prefix.last() == highest) return;
        lowest = successor(prefix.last()).value_or(highest);
    }
}

Prefix Watchlist::block_around(const Address& address) const {
    const unsigned bits = host_bits_[family_of(address)].back();
    return {address.with_low_bits(bits, false), bits};
}

void Watchlist::finish() {
    for (std::vector<unsigned>& sizes : host_bits_) std::ranges::sort(sizes);
    for (const Address& start : std::exchange(network_starts_, {}))
        blocks_.add(PrefixKey{block_around(start)}.view(), {});
    blocks_.finish();
    for (Table& each : tables_) each.finish();
    url_hosts_.finish();
}

void Watchlist::find(Kind kind, std::string_view key, Sightings& found) const {
    table(kind).find(key, [&](const Listing& listing) {
        found.push_back({listing.file, listing.line, listing.text, kind});
    });
}

void Watchlist::find_address(const Address& address, std::optional<std::uint16_t> port,
                             Sightings& found) const {
    table(Kind::address).find(PrefixKey{{address}}.view(), [&](const Listing& listing) {
        if (listing.port == 0 || !port || listing.port == *port)
            found.push_back({listing.file, listing.line, listing.text, Kind::address});
    });
    const std::vector<unsigned>& sizes = host_bits_[family_of(address)];
    if (sizes.empty() || !blocks_.has(PrefixKey{block_around(address)}.view())) return;
    for (const unsigned bits : sizes)
        find(Kind::network, PrefixKey{{address.with_low_bits(bits, false), bits}}.view(), found);
}

void Watchlist::find_name(std::string_view name, Sightings& found) const {
    for (std::size_t dots = dots_in(name); !name.empty(); name = cut(name, '.').after, --dots)
        if (dots < most_labels && depths_[dots]) find(Kind::domain, name, found);
}

void Watchlist::find_url(std::string_view url, Sightings& found) const {
    constexpr int deepest_directory = 16;  // each costs a hash of all before it
    const std::string_view path = cut(url, '?').before;
    find(Kind::url, url, found);
    if (path.size() < url.size()) find(Kind::url, path, found);
    std::size_t slash = path.find('/');
    for (int depth = 0; depth < deepest_directory && slash != Bytes::npos; ++depth) {
        slash = path.find('/', slash + 1);
        if (slash < path.size() - 1) find(Kind::url, first(path, slash + 1), found);
    }
}

}  // namespace hornbill::ioc
