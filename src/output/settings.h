// The `outputs` section.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "output/networks.h"
#include "output/packet_log_options.h"
#include "output/sinks/log_destination.h"
#include "output/stats_settings.h"
#include "protocol/protocol_list.h"

namespace hornbill {

class Output;
class OutputScript;
struct OutputContext;

// With paths from the root. It is put together at start-up, so no static initialiser may read it.
extern const SettingRows output_rows;

using OutputFactory = std::function<std::unique_ptr<Output>(OutputContext&)>;

struct StatsOptions {
    std::size_t log;
    bool zero_values;
    bool deltas;
    bool totals, threads;
};

// What the outputs need to know of the run.
struct OutputFacts {
    std::string directory;
    bool ips = false;
    bool tallies_alerts = false;  // for the summary of a capture
    std::uint64_t stream_depth = 0;
    LineReceiver on_alert{};      // if set, it is one more output; see log_writer.h
    OutputFactory only_output{};  // if set, it stands in for all others, and no alert is struck out
};

// Reading these touches no file.
struct OutputSettings : OutputFacts {
    struct FileStore {
        std::string name, directory;  // as configured, and joined to the log directory
        // For a file that a rule stores, whatever its limit; 0 is all.
        std::optional<std::uint64_t> stream_depth;
        bool stores_all;
    };

    OutputSettings(const Setting& config, const ProtocolList& protocol_list, OutputFacts facts);

    // Gives each worker a `Kind`, made of its `OutputContext` and these.
    template <typename Kind, typename... Options>
    void add(const Options&... options) {
        factories.emplace_back([=](OutputContext& common) -> std::unique_ptr<Output> {
            return std::make_unique<Kind>(common, options...);
        });
    }
    // These return its index. Outputs with one destination share it, as the first has set it up.
    std::size_t add_log(LogDestination log);
    std::size_t add_log(const Setting& entry, std::string_view usual_name) {
        return add_log(read_destination(entry, directory, usual_name));
    }
    // One for artefacts. Returns its path: a relative one starts at the log directory.
    std::string add_directory(const std::string& name);

    // Throws an Error if there are too many outputs of transactions.
    void count_transaction_log(const Setting& entry);

    // The `host` of a log's records; empty for none.
    const std::string& host_in(std::size_t log) const {
        return sensor_name.empty() ? logs[log].host : sensor_name;
    }
    // Adds what the outputs need of the parsers.
    void add_to(Demand& demand) const;
    // Whether `pcap-log` goes by alerts or tags.
    bool logs_some_packets() const {
        return packet_log && packet_log->condition != PacketLogOptions::Condition::all;
    }
    // Those that are written out: one for each log, and a last one for artefacts.
    std::size_t lanes() const { return logs.size() + 1; }
    std::size_t artefact_lane() const { return logs.size(); }
    // An event buffer has one more.
    std::size_t run_totals_lane() const { return lanes(); }
    std::size_t buffer_lanes() const { return run_totals_lane() + 1; }

    const ProtocolList& protocols;
    std::string magic_database;
    std::optional<std::uint32_t> sensor_id;
    std::string sensor_name;
    Toggle locates_alerts{};
    bool follows_files = false, extracts_files = false;
    StatsSettings stats;
    Networks networks;

    // The rest is what the enabled outputs have added.
    std::vector<OutputFactory> factories;
    std::vector<LogDestination> logs;
    std::vector<std::string> directories;  // for artefacts
    std::vector<StatsOptions> eve_stats, stats_logs;
    std::optional<FileStore> file_store;
    std::optional<std::string> certificate_store;
    std::optional<PacketLogOptions> packet_log;
    std::vector<std::shared_ptr<OutputScript>> scripts;  // the engine opens and closes them
    FileNeeds forced_file_needs;
    std::size_t transaction_logs = 0;
    bool logs_ethernet = false;
    bool logs_frames = false;
    bool groups_alerts = false;  // those of one packet, so none may be struck out later
    bool alerts_quote_rules = false;
    bool alerts_show_streams = false;
    bool alerts_show_bodies = false;
};

}  // namespace hornbill
