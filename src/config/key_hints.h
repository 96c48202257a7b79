// Following a key through the rows, and guessing what an unknown one was meant to be.
#pragma once

#include <optional>
#include <span>

#include "config/schema.h"

namespace hornbill {

// The rows at and under one key.
class RowCursor {
public:
    struct Match {
        std::string_view rest;  // of the row's path; empty for a row of this very key
        const SettingRow* row;
    };

    explicit RowCursor(const Schema& schema);

    RowCursor operator[](std::string_view name) const;
    bool empty() const { return matches_.empty(); }
    std::span<const Match> matches() const { return matches_; }

    // The words of a key under this one, with their slips mended.
    std::optional<std::string> mend(std::string_view key) const;
    // The one key under this one that ends in this word, or in one like it.
    std::optional<std::string> find_ending(std::string_view word) const;

private:
    RowCursor() = default;

    std::vector<Match> matches_;
};

// The variable whose name differs from this one only in case, hyphens or underscores.
std::optional<std::string> find_variable(const Setting& vars, std::string_view name);

}  // namespace hornbill
