// What bounds the memory of a report and the size of its page, whatever the log holds.
// doc/report.md lists these, and the page says which of them were reached.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hornbill::report::limits {

inline constexpr std::size_t line_bytes = std::size_t{4} << 20U;
inline constexpr std::int64_t timeline_bars = 150;

inline constexpr std::size_t tallied_names = 32768;
inline constexpr std::size_t ranked_names = 50;
inline constexpr std::size_t name_bytes = 255;
inline constexpr std::size_t address_bytes = 45;
inline constexpr std::size_t counters = 8192;

inline constexpr std::size_t alerts = 500'000;
// For the names, URLs and file names in their rows.
inline constexpr std::size_t subject_bytes = std::size_t{16} << 20U;

// Each for one kind of fact from one source, such as users from Kerberos.
inline constexpr std::size_t facts = 20'000;
inline constexpr std::size_t facts_per_host = 12;

// Each of files and names has this much for the flows that alerted, and as much for the others.
inline constexpr std::size_t list_bytes = std::size_t{4} << 20U;

// The alerts whose records are looked for. Repeats are those between the same two hosts.
inline constexpr std::size_t examples = 50'000;
inline constexpr std::size_t repeats_per_signature = 500;
inline constexpr std::size_t records_per_transaction = 20;
inline constexpr std::size_t other_records_per_flow = 60;
inline constexpr std::size_t bytes_of_all_records = std::size_t{24} << 20U;

inline constexpr std::size_t record_bytes = std::size_t{64} << 10U;
inline constexpr std::size_t value_bytes = 2000;
inline constexpr std::size_t list_items = 40;
inline constexpr unsigned nesting = 12;

}  // namespace hornbill::report::limits
