#include "output/settings.h"

#include <algorithm>
#include <filesystem>

#include "output/output_script.h"
#include "output/output_types.h"
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

constexpr auto general_rows = table_of<OutputSettings>({
    {"sensor-name", as::text<&OutputSettings::sensor_name>, "", "The `host` of EVE's records"},
    {"sensor-id", as::count<&OutputSettings::sensor_id>, "", "The `sensor_id` of EVE's records"},
    {"magic-file", as::text<&OutputSettings::magic_database>, "",
     "The database of file types, if not the system's"},
    {"pcap-file.locate-alerts", as::flag_or_auto<&OutputSettings::locates_alerts>, "auto",
     "Give alerts their capture and frame; auto does so for several captures, or under a filter"},
    {"files.whole", as::flag<&OutputSettings::follows_files>, "no",
     "Follow every file to its end, whatever the limits, and find its digests"},
    {"files.extract", as::flag<&OutputSettings::extracts_files>, "no",
     "The same; and store every file, and list it in files.csv"},
    {"heartbeat.output-flush-interval", as::no_effect, "", "Records are written at once"},
});

}  // namespace

constinit const SettingRows general_output_rows = general_rows;

OutputSettings::OutputSettings(const Setting& config, const ProtocolList& protocol_list,
                               OutputFacts facts)
    : OutputFacts{std::move(facts)},
      protocols{protocol_list},
      stats{stats_rows.read(config)},
      networks{config["vars"]} {
    general_rows.fill(*this, config);
    if (follows_files || extracts_files)
        forced_file_needs = {.digests = {true, true, true}, .type = extracts_files, .whole = true};
    add_outputs(config["outputs"], *this);
    if (extracts_files) add_file_extraction(*this);
    if (on_alert)
        alert_records.configure({}, {.log = add_log(in_memory(on_alert)), .metadata = true}, *this);
    if (only_output) {
        factories = {only_output};
        groups_alerts = true;
    }
}

std::size_t OutputSettings::add_log(LogDestination log) {
    const auto same = std::ranges::find_if(logs, [&](const LogDestination& known) {
        return known.path == log.path && known.channel == log.channel;
    });
    const auto index = static_cast<std::size_t>(same - logs.begin());
    if (index == logs.size()) logs.push_back(std::move(log));
    return index;
}

std::string OutputSettings::add_directory(const std::string& name) {
    return directories.emplace_back(std::filesystem::path{directory} / name);
}

// A transaction has a bit for each, to note that it has been logged there.
void OutputSettings::count_transaction_log(const Setting& entry) {
    if (++transaction_logs > 32) entry.refuse("at most 32 outputs can log transactions");
}

void OutputSettings::add_to(Demand& demand) const {
    demand.alerts_show_bodies = alerts_show_bodies;
    for (const std::shared_ptr<OutputScript>& script : scripts)
        demand.keywords.insert(script->buffers_needed().begin(), script->buffers_needed().end());
    if (logs_frames) demand.frames.fill(UINT32_MAX);
    DigestKinds& digests = demand.files.digests;
    const DigestKinds& forced = forced_file_needs.digests;
    digests = {digests.md5 || forced.md5, digests.sha1 || forced.sha1,
               digests.sha256 || forced.sha256};
    demand.files.type = demand.files.type || forced_file_needs.type;
    demand.files.whole |= forced_file_needs.whole;
    if (!file_store) return;
    demand.files.storage = file_store->stores_all || demand.uses("filestore");
    demand.file_store_depth = file_store->stream_depth;
}

}  // namespace hornbill
