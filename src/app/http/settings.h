// The section `app-layer.protocols.http.libhtp`.
#pragma once

#include <cstdint>
#include <vector>

#include "base/prefix.h"
#include "protocol/protocol.h"

namespace hornbill::http {

// How a server reads a URI.
struct UriSettings {
    enum class BadEscape : std::uint8_t { preserve_percent, remove_percent, decode };

    bool backslash_separates = false;
    bool decode_separators = false;
    bool compress_separators = false;
    bool lowercase = false;
    bool decode_u_escapes = false;
    bool utf8_to_best_fit = false;
    bool escaped_nul_ends = false;
    bool raw_nul_ends = false;
    bool plus_is_space = false;
    bool decode_path_twice = false;
    bool decode_query_twice = false;
    bool include_authority = false;
    char replacement = '?';
    BadEscape bad_escape = BadEscape::preserve_percent;
};

struct BodySettings {
    std::uint64_t limit = 0;
    File::Settings file;
};

enum class FlashTypes : std::uint8_t { none, deflate, lzma, both };

struct DecompressionSettings {
    std::uint32_t most_layers = 0;
    std::uint32_t most_lzma_layers = 0;
    std::uint32_t lzma_memory = 0;
    std::uint32_t bomb_size = 0;
    std::uint32_t most_bombs = 0;
    bool unpacks_flash = false;
    FlashTypes flash_types = FlashTypes::none;
    std::uint32_t flash_input_depth = 0, flash_output_depth = 0;  // 0 is all
};

// For one group of servers.
struct Settings {
    UriSettings uri;
    PerDirection<BodySettings> bodies;
    // In place of the body limit, once a rule has asked for the file to be stored.
    std::optional<std::uint64_t> stored_body_limit;
    Body::Settings request_body;
    FileRange::Terms ranges{};
    DecompressionSettings decompression;
    std::uint32_t longest_line = 0;
    std::uint32_t most_fields = 0;
    std::uint32_t most_transactions = 0;
    // A NUL ends the request line, and spaces before the method are part of it.
    bool apache_request_line = false;
    bool rules_test_events = false;
};

class ServerTable {
public:
    ServerTable(const Setting& section, const Demand& demand);

    // Those of the longest prefix that holds the address, or the default.
    const Settings& settings_for(const Address& server) const;

private:
    std::vector<Settings> groups_;     // the default comes first
    PrefixMap<std::size_t> networks_;  // their groups
};

}  // namespace hornbill::http
