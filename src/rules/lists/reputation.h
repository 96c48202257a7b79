#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/prefix.h"
#include "rules/list_file.h"
#include "rules/settings.h"

namespace hornbill {

// Scores of hosts and networks in one category.
using Scores = PrefixMap<std::uint8_t>;

// The IP reputation files that the configuration names.
class Reputation {
public:
    Reputation(const RuleSettings& settings, FileReader& files, Warnings& warnings);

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
