// The `outputs` section.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "output/artefact_settings.h"
#include "output/log_destination.h"
#include "output/networks.h"
#include "output/stats_settings.h"
#include "protocol/protocol_list.h"

namespace hornbill {

// Where a proxy has noted the real client's address.
struct ForwardedFor {
    std::string header;
    bool take_last;  // behind a reverse proxy
    bool overwrite;  // the record's own address, where `false` adds a field
};

struct AlertOptions {
    AlertOptions(const Setting& options, const ProtocolList& protocols);

    std::vector<Describer> describers;  // by protocol; empty without `app-layer`
    std::size_t payload_limit;
    bool payload, payload_printable, payload_length, packet, tagged_packets, verdict;
    bool flow, rule_metadata, rule_text, references;
};

struct AnomalyOptions {
    bool decode, stream, app_layer, packet_header;
};

struct DropOptions {
    bool alerts, verdict;
    bool every_packet;  // or only the first of a dropped flow in each direction
};

struct StatsOptions {
    std::size_t log;
    bool zero_values;
    bool deltas;
    bool totals, threads;
};

struct EveOutput {
    std::size_t log;
    std::optional<std::uint16_t> community_id_seed;
    std::optional<ForwardedFor> forwarded_for, alerts_forwarded_for;
    bool metadata, ethernet, file_name, version;

    std::optional<AlertOptions> alerts;
    std::optional<AnomalyOptions> anomalies;
    std::optional<DropOptions> drops;
    std::vector<std::unique_ptr<Recorder>> recorders;  // by protocol; null if it is not logged
    std::optional<std::size_t> frame_payload_limit;    // if frames are logged
    bool files = false;
    bool flows = false, netflows = false;
    bool arp = false;
    bool packet_variables = false;
};

struct OutputSettings {
    OutputSettings(const Setting& config, const ProtocolList& protocol_list,
                   const std::string& directory);

    // Adds what the outputs need of the parsers.
    void add_to(Demand& demand) const;
    // Whether `pcap-log` goes by alerts or tags.
    bool logs_some_packets() const {
        return packet_log && packet_log->condition != PacketLogOptions::Condition::all;
    }
    // Those that are written out: one for each log, and a last one for artefacts.
    std::size_t lanes() const { return logs.size() + 1; }
    // An event buffer has one more.
    std::size_t run_totals_lane() const { return lanes(); }
    std::size_t buffer_lanes() const { return run_totals_lane() + 1; }

    const ProtocolList& protocols;
    std::vector<LogDestination> logs;  // each output names one by its index
    std::vector<EveOutput> eve;
    std::vector<std::size_t> fast_logs;
    std::vector<StatsOptions> eve_stats, stats_logs;
    std::vector<Describer> file_describers;  // by protocol
    std::optional<FileStoreOptions> file_store;
    EveOutput stored_records{};  // how the file store writes its own
    std::optional<std::string> certificate_store;
    std::optional<PacketLogOptions> packet_log;
    StreamLogOptions stream_log;
    FileNeeds forced_file_needs;
    std::string magic_database;
    std::optional<std::uint64_t> sensor_id;
    std::string sensor_name;
    StatsSettings stats;
    Networks networks;
    bool ips;
    bool tallies_alerts;  // for the summary of a capture
    bool logs_ethernet = false;
    bool alerts_quote_rules = false;
    bool alerts_show_streams = false;
    bool logs_frames = false;
    bool logs_plain_packets = false;  // some have a record without an alert or an event
    bool alerts_show_bodies = false;
    // What is enabled and does not exist yet.
    std::vector<std::string> unsupported_outputs, unsupported_types;

private:
    std::size_t add_log(const Setting& output, const std::string& directory,
                        std::string_view usual_name);
    // Returns whether it is one of the outputs that write files of their own.
    bool add_artefacts(const Setting& config, const std::string& name, const Setting& output,
                       const std::string& directory);
    void add_eve(const Setting& section, const std::string& directory, bool stats_enabled);
    void add_eve_type(EveOutput& output, const std::string& name, const Setting& options,
                      bool stats_enabled);
};

}  // namespace hornbill
