#include "app/http/settings.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace hornbill::http {

namespace {

constexpr std::uint32_t layer_ceiling = 8;

enum class Personality : std::uint8_t { minimal, generic, ids, apache, recent_iis };

Personality read_personality(const Setting& setting) {
    using enum Personality;
    return setting.choice(minimal, {{"minimal", minimal},
                                    {"generic", generic},
                                    {"ids", ids},
                                    {"apache", apache},
                                    {"apache_2", apache},
                                    {"apache_2_2", apache},
                                    {"tomcat_6_0", minimal},
                                    {"iis_4_0", minimal},
                                    {"iis_5_0", minimal},
                                    {"iis_5_1", generic},
                                    {"iis_6_0", recent_iis},
                                    {"iis_7_0", recent_iis},
                                    {"iis_7_5", recent_iis}});
}

UriSettings read_uri_settings(const Setting& group, Personality personality) {
    using enum Personality;
    using enum UriSettings::BadEscape;
    const bool like_windows = personality != minimal && personality != apache;
    const Setting replacement = group["path-bestfit-replacement-char"];
    if (replacement.text("?").size() != 1) replacement.refuse("must be one character");
    return {
        .backslash_separates = group["path-convert-backslash-separators"].boolean(like_windows),
        .decode_separators = group["path-separators-decode"].boolean(like_windows),
        .compress_separators = group["path-separators-compress"].boolean(personality != minimal),
        .lowercase = group["path-convert-lowercase"].boolean(false),
        .decode_u_escapes = group["path-u-encoding-decode"].boolean(personality == ids ||
                                                                    personality == recent_iis),
        .utf8_to_best_fit = group["path-utf8-convert-bestfit"].boolean(personality == ids),
        .escaped_nul_ends = group["path-nul-encoded-terminates"].boolean(false),
        .raw_nul_ends = group["path-nul-raw-terminates"].boolean(false),
        .plus_is_space = group["query-plusspace-decode"].boolean(false),
        .decode_path_twice = group["double-decode-path"].boolean(false),
        .decode_query_twice = group["double-decode-query"].boolean(false),
        .include_authority = group["uri-include-all"].boolean(false),
        .replacement = replacement.text("?").front(),
        .bad_escape = group["path-url-encoding-invalid-handling"].choice(
            preserve_percent, {{"preserve_percent", preserve_percent},
                               {"remove_percent", remove_percent},
                               {"decode_invalid", decode}}),
    };
}

std::uint32_t read_size(const Setting& setting, std::uint32_t fallback) {
    return static_cast<std::uint32_t>(setting.size(fallback));
}

std::uint32_t read_positive_size(const Setting& setting, std::uint32_t fallback) {
    const std::uint32_t size = read_size(setting, fallback);
    if (size == 0) setting.refuse("must not be 0");
    return size;
}

BodySettings read_body_settings(const Setting& group, const std::string& side,
                                const Demand& demand) {
    const std::uint32_t limit = read_size(group[side + "-body-limit"], 4096);
    const Setting at_once = group["http-body-inline"];
    return {.limit = limit == 0 ? UINT64_MAX : limit,
            .file = {{
                         .minimal_inspect_size =
                             read_size(group[side + "-body-minimal-inspect-size"], 32768),
                         .inspect_window = read_size(group[side + "-body-inspect-window"], 4096),
                         .inspect_at_once = at_once.has_value() &&
                                            at_once.boolean_or_auto(demand.inline_inspection),
                         .wanted = demand.uses("file.data"),
                     },
                     demand.files}};
}

DecompressionSettings read_decompression_settings(const Setting& group) {
    const std::uint32_t layers = read_size(group["response-body-decompress-layer-limit"], 2);
    const Setting lzma = group["lzma-enabled"];  // yes, no, or a number of layers
    const auto lzma_layers = parse_integer<std::uint32_t>(lzma.text());
    return {
        .most_layers = layers == 0 ? layer_ceiling : std::min(layers, layer_ceiling),
        .most_lzma_layers = lzma_layers ? *lzma_layers : std::uint32_t{lzma.boolean(true)},
        .lzma_memory = read_positive_size(group["lzma-memlimit"], 1U << 20U),
        .bomb_size = read_positive_size(group["compression-bomb-limit"], 1U << 20U),
        .most_bombs = read_positive_size(group["compression-bomb-count"], 3),
    };
}

// The fallbacks are Suricata's for a setting that is left out, not those of its stock file.
Settings read_group(const Setting& group, const Demand& demand) {
    const Personality personality = read_personality(group["personality"]);
    Settings settings{
        .uri = read_uri_settings(group, personality),
        .bodies = {read_body_settings(group, "request", demand),
                   read_body_settings(group, "response", demand)},
        .decompression = read_decompression_settings(group),
        .longest_line = read_positive_size(group["meta-field-limit"], 18000),
        .most_fields = read_size(group["headers-limit"], 1024),
        .most_transactions = read_size(group["max-tx"], 512),
        .apache_request_line = personality == Personality::apache,
        .rules_test_events = demand.uses("http.events"),
    };
    if (const auto depth = demand.file_store_depth)
        settings.stored_body_limit = *depth == 0 ? UINT64_MAX : *depth;
    settings.request_body = settings.bodies.to_server.file.content;
    settings.request_body.wanted = demand.alerts_show_bodies || demand.uses("http.request_body");
    if (demand.alerts_show_bodies || demand.uses("http.response_body"))
        settings.bodies.to_client.file.content.wanted = true;
    return settings;
}

constexpr std::uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1;
}

}  // namespace

ServerTable::ServerTable(const Setting& section, const Demand& demand) {
    groups_.push_back(read_group(section["libhtp.default-config"], demand));
    for (const auto& [name, group] : section["libhtp.server-config"].named_items()) {
        const Setting addresses = group["address"];
        for (const std::string& text : addresses.texts())
            networks_.push_back(read_network(addresses, text, groups_.size()));
        groups_.push_back(read_group(group, demand));
    }
    std::ranges::stable_sort(networks_, std::greater{}, &Network::prefix_length);
}

ServerTable::Network ServerTable::read_network(const Setting& list, std::string_view text,
                                               std::size_t group) {
    const Halves parts = cut(text, '/');
    const std::optional<Address> address = parse_address(parts.before);
    const unsigned bits = address && address->version == 4 ? 32 : 128;
    const auto length = parts.found ? parse_integer<unsigned>(parts.after) : bits;
    if (!address || !length || *length > bits)
        list.refuse("'" + printable(text) + "' is not an address or a network");

    const unsigned host_bits = bits - *length;
    const std::uint64_t high = low_bits(host_bits > 64 ? host_bits - 64 : 0);
    const std::uint64_t low = low_bits(host_bits);
    return {.lowest = {address->version, address->high & ~high, address->low & ~low},
            .highest = {address->version, address->high | high, address->low | low},
            .prefix_length = *length,
            .group = group};
}

const Settings& ServerTable::settings_for(const Address& server) const {
    for (const Network& network : networks_)
        if (network.lowest <= server && server <= network.highest) return groups_[network.group];
    return groups_.front();
}

}  // namespace hornbill::http
