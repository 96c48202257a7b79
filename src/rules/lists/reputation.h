#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/address.h"
#include "rules/list_file.h"
#include "rules/settings.h"

namespace hornbill {

// Scores of hosts and networks in one category.
class Scores {
public:
    // Returns false if the text is no address or network.
    bool add(std::string_view network, std::uint8_t score);
    // That of the smallest network that holds the address.
    std::optional<std::uint8_t> of(const Address& address) const;

private:
    // By the number of host bits, and then by the network's first address.
    std::map<unsigned, std::map<Address, std::uint8_t>> networks_;
};

// The IP reputation files that the configuration names.
class Reputation {
public:
    Reputation(const RuleSettings& settings, Warnings& warnings);

    // Throws an Error if there is no such category.
    const Scores& category(std::string_view name) const;

private:
    // These return whether the line was good.
    bool add_category(std::string_view line);
    bool add_score(std::string_view line);

    std::map<std::string, std::uint64_t, std::less<>> numbers_;
    std::map<std::uint64_t, Scores> scores_;
};

}  // namespace hornbill
