// Settings that several protocols have.
#pragma once

#include <algorithm>
#include <array>

#include "config/row.h"

namespace hornbill {

// For a section whose keys fill several structs.
template <typename... Settings, std::size_t... counts>
constexpr auto rows_of_all(const SettingTable<Settings, counts>&... tables) {
    std::array<SettingRow, (counts + ...)> all{};
    auto next = all.begin();
    ((next = std::ranges::copy(tables.rows, next).out), ...);
    return all;
}

struct Verbosity {
    bool extended = false;
};

inline constexpr auto extended_rows = table_of<Verbosity>({
    {"extended", as::flag<&Verbosity::extended>, "no", "Log more than the usual"},
});

// What becomes of a flow once it is encrypted.
enum class Encryption : std::uint8_t { track_only, bypass, full };

inline constexpr auto encryption_words = std::to_array<Spelling<Encryption>>({
    {"track-only", Encryption::track_only},
    {"default", Encryption::track_only},
    {"bypass", Encryption::bypass},
    {"full", Encryption::full},
});

}  // namespace hornbill
