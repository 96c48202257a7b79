#include "output/settings.h"

#include <algorithm>
#include <filesystem>

#include "flow/exception_policy.h"

namespace hornbill {
namespace {

// A protocol that writes another's records, and has no options of its own, takes the other's.
Setting options_for(const ProtocolList::Entry* entry, const Setting& own,
                    const std::vector<std::pair<std::string, Setting>>& types) {
    if (entry == nullptr || !own.children().empty()) return own;
    for (const auto& [name, options] : types)
        if (name == entry->protocol->record_type) return options;
    return own;
}

std::optional<ForwardedFor> forwarded_for(const Setting& xff) {
    if (!xff["enabled"].boolean(false)) return std::nullopt;
    return ForwardedFor{xff["header"].text("X-Forwarded-For"),
                        xff["deployment"].choice(true, {{"reverse", true}, {"forward", false}}),
                        xff["mode"].choice(false, {{"extra-data", false}, {"overwrite", true}})};
}

std::vector<Describer> describers_for(const ProtocolList& protocols, const Setting& options) {
    std::vector<Describer> describers;
    for (const ProtocolList::Entry& entry : protocols)
        describers.push_back(entry.protocol->make_describer != nullptr
                                 ? entry.protocol->make_describer(options)
                                 : nullptr);
    return describers;
}

}  // namespace

AlertOptions::AlertOptions(const Setting& options, const ProtocolList& protocols)
    : payload_limit{options["payload-buffer-size"].size(4096)},
      payload{options["payload"].boolean(false)},
      payload_printable{options["payload-printable"].boolean(false)},
      payload_length{options["payload-length"].boolean(false)},
      packet{options["packet"].boolean(false)},
      tagged_packets{options["tagged-packets"].boolean(false)},
      verdict{options["verdict"].boolean(false)},
      flow{options["metadata.flow"].boolean(options["metadata"].boolean(true))},
      rule_metadata{options["metadata.rule.metadata"].boolean(options["metadata"].boolean(true))},
      rule_text{options["metadata.rule.raw"].boolean(false)},
      references{options["metadata.rule.reference"].boolean(false)} {
    if (payload_limit == 0) options["payload-buffer-size"].refuse("it must not be 0");
    if (options["metadata.app-layer"].boolean(options["metadata"].boolean(true)))
        describers = describers_for(protocols, options);
}

OutputSettings::OutputSettings(const Setting& config, const ProtocolList& protocol_list,
                               const std::string& directory)
    : protocols{protocol_list},
      file_describers{describers_for(protocols, {})},
      magic_database{config["magic-file"].text()},
      sensor_name{config["sensor-name"].text()},
      stats{stats_rows.read(config)},
      networks{config["vars"]},
      ips{is_ips_mode(config)},
      tallies_alerts{config["summary"].boolean(false)} {
    if (config["sensor-id"].has_value()) sensor_id = config["sensor-id"].integer(0);
    const bool stats_enabled = stats.enabled;
    for (const auto& [name, output] : config["outputs"].named_items()) {
        if (!output["enabled"].boolean(false)) continue;
        if (!LogDestination::is_supported(output)) {
            unsupported_outputs.push_back(name + " to " + output["filetype"].text());
        } else if (name == "eve-log") {
            add_eve(output, directory, stats_enabled);
        } else if (name == "fast") {
            fast_logs.push_back(add_log(output, directory, "fast.log"));
        } else if (name == "stats") {
            if (stats_enabled)
                stats_logs.push_back(
                    {add_log(output, directory, "stats.log"), output["null-values"].boolean(false),
                     false, output["totals"].boolean(true), output["threads"].boolean(false)});
        } else if (!add_artefacts(config, name, output, directory)) {
            unsupported_outputs.push_back(name);
        }
    }
}

bool OutputSettings::add_artefacts(const Setting& config, const std::string& name,
                                   const Setting& output, const std::string& directory) {
    const std::filesystem::path base{directory};
    if (name == "file-store") {
        file_store.emplace(output, directory, config["stream.reassembly.depth"].size(0));
        stored_records.forwarded_for = forwarded_for(output["xff"]);
        add_forced_needs(forced_file_needs, output);
        forced_file_needs.digests.sha256 = true;
    } else if (name == "tls-store") {
        certificate_store = base / output["certs-log-dir"].text();
    } else if (name == "pcap-log") {
        packet_log.emplace(output, directory);
    } else if (name == "tcp-data") {
        enum class Type : std::uint8_t { file, dir, both };
        const Type type = output["type"].choice(
            Type::file, {{"file", Type::file}, {"dir", Type::dir}, {"both", Type::both}});
        if (type != Type::dir) stream_log.log = add_log(output, directory, "tcp-data.log");
        if (type != Type::file) stream_log.directory = base / "tcp";
    } else {
        return false;
    }
    return true;
}

void OutputSettings::add_to(Demand& demand) const {
    demand.alerts_show_bodies = alerts_show_bodies;
    if (logs_frames) demand.frames.fill(UINT32_MAX);
    DigestKinds& digests = demand.files.digests;
    const DigestKinds& forced = forced_file_needs.digests;
    digests = {digests.md5 || forced.md5, digests.sha1 || forced.sha1,
               digests.sha256 || forced.sha256};
    demand.files.type = demand.files.type || forced_file_needs.type;
    if (!file_store) return;
    demand.files.storage = file_store->stores_all || demand.uses("filestore");
    demand.file_store_depth = file_store->stream_depth;
}

std::size_t OutputSettings::add_log(const Setting& output, const std::string& directory,
                                    std::string_view usual_name) {
    const LogDestination log{output, directory, usual_name};
    const auto same =
        std::ranges::find_if(logs, [&](const auto& known) { return known.is_same_as(log); });
    const auto index = static_cast<std::size_t>(same - logs.begin());
    if (index == logs.size()) logs.push_back(log);
    return index;
}

void OutputSettings::add_eve(const Setting& section, const std::string& directory,
                             bool stats_enabled) {
    // A transaction has a bit for each, to note that it has been logged there.
    if (eve.size() == 32) section.refuse("there can be at most 32 EVE outputs");
    EveOutput& output = eve.emplace_back();
    output.log = add_log(section, directory, "eve.json");
    if (section["community-id"].boolean(false))
        output.community_id_seed =
            static_cast<std::uint16_t>(section["community-id-seed"].integer(0, UINT16_MAX));
    output.forwarded_for = forwarded_for(section["xff"]);
    output.metadata = section["metadata"].boolean(true);
    output.ethernet = section["ethernet"].boolean(false);
    output.file_name = section["pcap-file"].boolean(false);
    output.version = section["suricata-version"].boolean(false);
    output.recorders.resize(protocols.size());
    logs_ethernet = logs_ethernet || output.ethernet;
    const auto types = section["types"].named_items();
    for (const auto& [name, options] : types)
        if (options["enabled"].boolean(true))
            add_eve_type(output, name, options_for(protocols.find(name), options, types),
                         stats_enabled);
}

void OutputSettings::add_eve_type(EveOutput& output, const std::string& name,
                                  const Setting& options, bool stats_enabled) {
    const ProtocolList::Entry* entry = protocols.find(name);
    if (name == "alert") {
        const AlertOptions& alerts = output.alerts.emplace(options, protocols);
        alerts_quote_rules = alerts_quote_rules || alerts.rule_text || alerts.references;
        alerts_show_streams = alerts_show_streams || alerts.payload || alerts.payload_printable ||
                              alerts.payload_length;
        output.alerts_forwarded_for =
            options["xff"].present() ? forwarded_for(options["xff"]) : output.forwarded_for;
        for (const auto* key : {"http-body", "http-body-printable", "websocket-payload",
                                "websocket-payload-printable"})
            alerts_show_bodies = alerts_show_bodies || options[key].boolean(false);
    } else if (name == "anomaly") {
        output.anomalies = {
            options["types.decode"].boolean(false), options["types.stream"].boolean(false),
            options["types.applayer"].boolean(true), options["packethdr"].boolean(false)};
    } else if (name == "drop") {
        output.drops = {options["alerts"].boolean(false), options["verdict"].boolean(false),
                        options["flows"].choice(false, {{"start", false}, {"all", true}})};
    } else if (name == "files") {
        output.files = true;
        add_forced_needs(forced_file_needs, options);
    } else if (name == "frame") {
        output.frame_payload_limit = options["payload-buffer-size"].size(4096);
        logs_frames = true;
    } else if (name == "arp") {
        output.arp = logs_plain_packets = true;
    } else if (name == "metadata") {
        output.packet_variables = logs_plain_packets = true;
    } else if (name == "netflow") {
        output.netflows = true;
    } else if (name == "flow") {
        output.flows = true;
    } else if (name == "stats") {
        if (!stats_enabled) options.refuse("these records need stats.enabled");
        eve_stats.push_back({output.log, options["null-values"].boolean(true),
                             options["deltas"].boolean(false), options["totals"].boolean(true),
                             options["threads"].boolean(false)});
    } else if (entry != nullptr && entry->protocol->make_recorder != nullptr) {
        for (const ProtocolList::Entry& each : protocols)
            if (each.protocol->make_recorder != nullptr &&
                (&each == entry || each.protocol->configured_as == name))
                output.recorders[index_of(each.id)] = each.protocol->make_recorder(options);
    } else if (std::ranges::find(unsupported_types, name) == unsupported_types.end()) {
        unsupported_types.push_back(name);
    }
}

}  // namespace hornbill
