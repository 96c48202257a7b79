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

inline constexpr std::size_t signatures = 20000;
inline constexpr std::size_t pairs_per_signature = 20;
inline constexpr std::size_t first_flows_per_signature = 10;
inline constexpr std::size_t flows_per_signature = first_flows_per_signature + pairs_per_signature;
// A flow counts once for each signature that opens to it.
inline constexpr std::size_t flows = 4000;

// Beyond these, a flow still gets its flow record and one alert of each signature that chose it.
inline constexpr std::size_t alerts_per_flow = 20;
inline constexpr std::size_t other_records_per_flow = 60;
inline constexpr std::size_t bytes_of_all_flows = std::size_t{24} << 20U;

inline constexpr std::size_t record_bytes = std::size_t{16} << 10U;
inline constexpr std::size_t value_bytes = 2000;
inline constexpr std::size_t list_items = 40;
inline constexpr unsigned nesting = 12;

}  // namespace hornbill::report::limits
