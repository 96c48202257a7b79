#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/loader.h"

namespace hornbill::explain {

// Even of a rule that the parser refuses.
std::optional<std::uint32_t> sid_in(std::string_view rule);

// A rule as it stands in its file.
struct Listing {
    enum class State : std::uint8_t { loaded, not_loaded, commented_out };

    bool is_source_of(const Rule& rule) const;
    std::string directory() const;
    // FILE:LINE, printable.
    std::string place() const;

    std::string text, file;
    std::size_t line;
    std::uint32_t gid, sid;
    State state;
};

// Finds in the rule files the rule that is asked about, and those that may set bits for it.
class Catalogue {
public:
    // From SID or GID:SID. Throws an Error.
    explicit Catalogue(std::string_view id);

    void add(const std::string& file, const Line& line,
             Listing::State state = Listing::State::not_loaded);
    // Notes which have been loaded, and adds those that are commented out.
    void settle(const LoadedRules& rules);

    // Throws an Error if no file has it.
    const Listing& wanted() const;
    // `keyword` is flowbits, xbits or hostbits.
    std::vector<const Listing*> setters_of(std::string_view keyword, std::string_view bit) const;

private:
    void add_comments(const std::string& file, FileReader& files);

    std::optional<std::uint32_t> gid_;
    std::uint32_t sid_ = 0;
    std::size_t rules_loaded_ = 0;
    bool is_built_in_ = false;
    std::vector<Listing> listings_;  // the loaded ones first
};

}  // namespace hornbill::explain
