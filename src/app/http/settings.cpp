#include "app/http/settings.h"

#include <algorithm>
#include <functional>

#include "app/http/range_collector.h"
#include "app/http/setting_rows.h"
#include "base/text.h"

namespace hornbill::http {

namespace {

constexpr std::uint32_t layer_ceiling = 8;

UriSettings read_uri_settings(const Setting& section, Personality personality) {
    using enum Personality;
    const bool like_windows = personality != minimal && personality != apache;
    UriSettings uri{.backslash_separates = like_windows,
                    .decode_separators = like_windows,
                    .compress_separators = personality != minimal,
                    .decode_u_escapes = personality == ids || personality == recent_iis,
                    .utf8_to_best_fit = personality == ids};
    uri_rows.fill(uri, section);
    return uri;
}

Settings settings_of(const Setting& section, const Group& group, const Demand& demand) {
    const auto body = [&](std::uint32_t limit, std::uint32_t minimal_size, std::uint32_t window) {
        BodySettings made{limit == 0 ? UINT64_MAX : limit,
                          demand.file_settings(minimal_size, window)};
        made.file.content.inspect_at_once = is_on(group.inspects_at_once, demand.inline_inspection);
        made.file.content.keeps_start = demand.uses("http.scripts");
        return made;
    };
    Settings settings{
        .uri = read_uri_settings(section, group.personality),
        .bodies = {body(group.request_limit, group.request_minimal_size, group.request_window),
                   body(group.response_limit, group.response_minimal_size, group.response_window)},
        .decompression = decompression_rows.read(section),
        .longest_line = group.longest_line,
        .most_fields = group.most_fields,
        .most_transactions = group.most_transactions,
        .apache_request_line = group.personality == Personality::apache,
        .rules_test_events = demand.uses("http.events"),
    };
    if (std::uint32_t& layers = settings.decompression.most_layers;
        layers == 0 || layers > layer_ceiling)
        layers = layer_ceiling;
    settings.decompression.unpacks_flash &=
        demand.uses("file.data") || demand.uses("http.response_body") || settings.rules_test_events;
    if (const auto depth = demand.file_store_depth)
        settings.stored_body_limit = *depth == 0 ? UINT64_MAX : *depth;
    settings.request_body = settings.bodies.to_server.file.content;
    settings.request_body.wanted = demand.alerts_show_bodies || demand.uses("http.request_body");
    if (demand.alerts_show_bodies || demand.uses("http.response_body"))
        settings.bodies.to_client.file.content.wanted = true;
    settings.ranges = range_terms(demand, settings.bodies.to_client.file);
    return settings;
}

}  // namespace

char read_character(const Setting& setting) {
    if (setting.text().size() != 1) setting.refuse("must be one character");
    return setting.text().front();
}

std::uint32_t read_lzma_layers(const Setting& setting) {
    const auto layers = parse_integer<std::uint32_t>(setting.text());
    return layers ? *layers : std::uint32_t{setting.boolean(true)};
}

ServerTable::ServerTable(const Setting& section, const Demand& demand) {
    const Setting usual = section["libhtp.default-config"];
    groups_.push_back(settings_of(usual, group_rows.read(usual), demand));
    for (const auto& [name, own] : section["libhtp.server-config"].named_items()) {
        const Group group = group_rows.read(own);
        for (const Prefix& network : group.networks) networks_.insert(network, groups_.size());
        groups_.push_back(settings_of(own, group, demand));
    }
}

const Settings& ServerTable::settings_for(const Address& server) const {
    return groups_[networks_.find(server).value_or(0)];
}

}  // namespace hornbill::http
