// The keys of `app-layer.protocols.http`. The defaults are Suricata's for a setting that is left
// out, not those of its stock file.
#pragma once

#include <optional>

#include "app/common/rows.h"
#include "app/http/settings.h"

namespace hornbill::http {

enum class Personality : std::uint8_t { minimal, generic, ids, apache, recent_iis };

inline constexpr auto personalities = std::to_array<Spelling<Personality>>({
    {"minimal", Personality::minimal},
    {"generic", Personality::generic},
    {"ids", Personality::ids},
    {"apache", Personality::apache},
    {"apache_2", Personality::apache},
    {"apache_2_2", Personality::apache},
    {"tomcat_6_0", Personality::minimal},
    {"iis_4_0", Personality::minimal},
    {"iis_5_0", Personality::minimal},
    {"iis_5_1", Personality::generic},
    {"iis_6_0", Personality::recent_iis},
    {"iis_7_0", Personality::recent_iis},
    {"iis_7_5", Personality::recent_iis},
});

inline constexpr auto bad_escapes = std::to_array<Spelling<UriSettings::BadEscape>>({
    {"preserve_percent", UriSettings::BadEscape::preserve_percent},
    {"remove_percent", UriSettings::BadEscape::remove_percent},
    {"decode_invalid", UriSettings::BadEscape::decode},
});

inline constexpr auto flash_types = std::to_array<Spelling<FlashTypes>>({
    {"no", FlashTypes::none},
    {"deflate", FlashTypes::deflate},
    {"lzma", FlashTypes::lzma},
    {"both", FlashTypes::both},
});

char read_character(const Setting& setting);
std::uint32_t read_lzma_layers(const Setting& setting);

// Those without a default go by the personality.
inline constexpr auto uri_rows = table_of<UriSettings>({
    {"path-convert-backslash-separators", as::flag<&UriSettings::backslash_separates>, "",
     "Read a backslash as a slash"},
    {"path-separators-decode", as::flag<&UriSettings::decode_separators>, "",
     "Decode escaped slashes"},
    {"path-separators-compress", as::flag<&UriSettings::compress_separators>, "",
     "Read several slashes as one"},
    {"path-u-encoding-decode", as::flag<&UriSettings::decode_u_escapes>, "", "Decode `%u` escapes"},
    {"path-utf8-convert-bestfit", as::flag<&UriSettings::utf8_to_best_fit>, "",
     "Turn UTF-8 into the nearest single bytes"},
    {"path-bestfit-replacement-char",
     as::parsed<&UriSettings::replacement, read_character>("one character"), "?",
     "Stands for a character that has no such byte"},
    {"path-convert-lowercase", as::flag<&UriSettings::lowercase>, "no",
     "Put the path in lower case"},
    {"path-nul-encoded-terminates", as::flag<&UriSettings::escaped_nul_ends>, "no",
     "End the path at `%00`"},
    {"path-nul-raw-terminates", as::flag<&UriSettings::raw_nul_ends>, "no",
     "End the path at a NUL"},
    {"path-url-encoding-invalid-handling", as::choice<&UriSettings::bad_escape, bad_escapes>,
     "preserve_percent", "What becomes of a faulty escape"},
    {"query-plusspace-decode", as::flag<&UriSettings::plus_is_space>, "no",
     "Read a plus in the query as a space"},
    {"double-decode-path", as::flag<&UriSettings::decode_path_twice>, "no",
     "Decode the path twice"},
    {"double-decode-query", as::flag<&UriSettings::decode_query_twice>, "no",
     "Decode the query twice"},
    {"uri-include-all", as::flag<&UriSettings::include_authority>, "no",
     "Keep the scheme and host in `http.uri`"},
});

inline constexpr auto decompression_rows = table_of<DecompressionSettings>({
    {"response-body-decompress-layer-limit", as::size<&DecompressionSettings::most_layers>, "2",
     "Layers of compression that are undone; at most 8, for which 0 stands"},
    {"lzma-enabled",
     as::parsed<&DecompressionSettings::most_lzma_layers, read_lzma_layers>("yes, no, or a number"),
     "yes", "How many of them may be LZMA"},
    {"lzma-memlimit", as::size<&DecompressionSettings::lzma_memory, 1>, "1 MiB",
     "The largest LZMA dictionary"},
    {"compression-bomb-limit", as::size<&DecompressionSettings::bomb_size, 1>, "1 MiB",
     "The size from which a body that inflates greatly is cut"},
    {"compression-bomb-count", as::size<&DecompressionSettings::most_bombs, 1>, "3",
     "Such bodies in a flow before decompression stops"},
    {"decompression-time-limit", as::no_effect, "", "Limits go by size, so that runs repeat"},
    {"swf-decompression.enabled", as::flag<&DecompressionSettings::unpacks_flash>, "no",
     "Decompress Flash files in responses, for `file.data`"},
    {"swf-decompression.type", as::choice<&DecompressionSettings::flash_types, flash_types>, "both",
     "Which of them"},
    {"swf-decompression.compress-depth", as::size<&DecompressionSettings::flash_input_depth>, "0",
     "How much of such a file is decompressed; 0 is all"},
    {"swf-decompression.decompress-depth", as::size<&DecompressionSettings::flash_output_depth>,
     "0", "How much it may yield; 0 is all"},
});

inline std::vector<Prefix> read_networks(const Setting& list) { return list.networks(); }

// The rest of what is written for a group of servers.
struct Group {
    std::vector<Prefix> networks;
    Personality personality{};
    std::uint32_t request_limit = 0, request_minimal_size = 0, request_window = 0;
    std::uint32_t response_limit = 0, response_minimal_size = 0, response_window = 0;
    Toggle inspects_at_once{};
    std::uint32_t longest_line = 0, most_fields = 0, most_transactions = 0;
};

inline constexpr auto group_rows = table_of<Group>({
    {"address", as::parsed<&Group::networks, read_networks>("networks"), "",
     "The servers of a group in `server-config`"},
    {"personality", as::choice<&Group::personality, personalities>, "minimal",
     "The kind of server, which decides how a URI is read"},
    {"request-body-limit", as::size<&Group::request_limit>, "4096",
     "How much of a request's body is inspected; 0 is all"},
    {"request-body-minimal-inspect-size", as::size<&Group::request_minimal_size>, "32 KiB",
     "The size at which rules first see a request's body"},
    {"request-body-inspect-window", as::size<&Group::request_window>, "4 KiB",
     "How much of it they see at a time afterwards"},
    {"response-body-limit", as::size<&Group::response_limit>, "4096",
     "How much of a response's body is inspected; 0 is all"},
    {"response-body-minimal-inspect-size", as::size<&Group::response_minimal_size>, "32 KiB",
     "The size at which rules first see a response's body"},
    {"response-body-inspect-window", as::size<&Group::response_window>, "4 KiB",
     "How much of it they see at a time afterwards"},
    {"http-body-inline", as::flag_or_auto<&Group::inspects_at_once>, "no",
     "Inspect each piece of a body as it comes; with auto, when inline"},
    {"meta-field-limit", as::size<&Group::longest_line, 1>, "18000",
     "The longest line of a header"},
    {"headers-limit", as::size<&Group::most_fields>, "1024", "Fields in a header"},
    {"max-tx", as::size<&Group::most_transactions>, "512", "Open transactions in a flow"},
    {"randomize-inspection-sizes", as::no_effect, "", "The sizes are fixed, so that runs repeat"},
    {"randomize-inspection-range", as::no_effect, "", "The sizes are fixed, so that runs repeat"},
});

inline constexpr auto server_rows = rows_of_all(group_rows, decompression_rows, uri_rows);

inline constexpr auto setting_rows = table_of<RangeLimits>({
    {"libhtp.default-config", as::section<server_rows>, "", "For servers that are in no group"},
    {"libhtp.server-config.*.*", as::section<server_rows>, "",
     "For a group of servers, which inherits nothing"},
    {"byterange.memcap", as::size<&RangeLimits::memcap>, "100 MiB",
     "The memory for joining ranges into files, in HTTP/2 too"},
    {"byterange.timeout", as::seconds<&RangeLimits::timeout>, "60",
     "How long a file waits for its next range"},
    {"memcap", as::no_effect, "", "`app-layer.memcap` covers all parsers"},
});

}  // namespace hornbill::http
