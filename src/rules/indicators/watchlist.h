#pragma once

#include <array>
#include <bitset>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "base/prefix.h"
#include "rules/indicators/indicator.h"
#include "rules/indicators/table.h"

namespace hornbill::ioc {

// An indicator that traffic has shown. Its text lasts as long as the watchlist.
struct Sighting {
    std::uint32_t file, line;
    std::string_view text;
    Kind kind;

    auto operator<=>(const Sighting&) const = default;
};

using Sightings = std::vector<Sighting>;

// The indicators of all files. Once it is finished, workers only read it.
class Watchlist {
public:
    // What is added next is of this file.
    void begin_file(std::string path) { files_.push_back(std::move(path)); }
    void add(const Indicator& indicator, std::size_t line);
    void finish();

    bool has(Kind kind) const { return !table(kind).empty(); }
    const std::string& file_of(const Sighting& sighting) const { return files_[sighting.file]; }

    // Each of these appends all that match. Text is in the form that `url.h` gives it.
    void find(Kind kind, std::string_view key, Sightings& found) const;
    // Without a port, it matches an indicator with any.
    void find_address(const Address& address, std::optional<std::uint16_t> port,
                      Sightings& found) const;
    // The name itself, and the domains above it.
    void find_name(std::string_view name, Sightings& found) const;
    // The URL itself, the same without its query, and the directories above it.
    void find_url(std::string_view url, Sightings& found) const;
    // Spares most requests the work on their URL.
    bool has_urls_on(std::string_view host) const { return url_hosts_.has(host); }

private:
    static constexpr std::size_t most_labels = 128;

    const Table& table(Kind kind) const { return tables_[static_cast<std::size_t>(kind)]; }
    void add_range(Address lowest, const Address& highest, const Listing& listing);

    Prefix block_around(const Address& address) const;

    std::vector<std::string> files_;
    std::array<Table, kind_count> tables_;
    // These spare most lookups, each of which would miss the cache.
    Table url_hosts_;
    Table blocks_;                     // the largest size of network, around each that is listed
    std::bitset<most_labels> depths_;  // the numbers of dots that domains have
    std::array<std::vector<unsigned>, 2> host_bits_;  // that networks of IPv4 and IPv6 have
    std::vector<Address> network_starts_;             // until it is finished
};

}  // namespace hornbill::ioc
