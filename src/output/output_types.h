// The kinds of output. Each is a file in records/, and a row of a table in output_types.cpp.
#pragma once

#include "output/settings.h"

namespace hornbill {

struct EveOptions;

// An entry of `outputs`.
struct OutputType {
    SettingRows settings{};
    // Reads an entry that is enabled, and adds its logs, factories and needs.
    void (*configure)(const Setting& entry, OutputSettings& all);
    bool has_log = false;  // so it also has the settings of the sinks
    bool repeats = false;  // otherwise its last entry counts
};

// An entry of an EVE output's `types`, other than a protocol's.
struct EveType {
    SettingRows settings{};
    void (*configure)(const Setting& entry, const EveOptions& eve, OutputSettings& all);
};

extern const OutputType fast_log, eve_log, stats_log, file_store, tls_store, pcap_log, tcp_data;
extern const OutputType syslog_alerts, script_output;
extern const OutputType alert_debug, http_log, tls_log, http_body_data;
extern const EveType arp_records, metadata_records, alert_records, anomaly_records, drop_records,
    file_records, frame_records, netflow_records, flow_records, stats_records, stream_records;

// These add what is enabled in the lists `outputs` and `types`.
void add_outputs(const Setting& list, OutputSettings& all);
void add_eve_types(const Setting& list, const EveOptions& eve, OutputSettings& all);
// For `files.extract`, after those: a file store, unless there is one, and files.csv.
void add_file_extraction(OutputSettings& all);
void add_file_list(const std::string& store, OutputSettings& all);
// Where a store keeps a file that has ended. Only its digest goes into that.
void append_stored_path(ByteBuffer& out, std::string_view store, const File& file);
// Those outside `outputs`.
extern const SettingRows general_output_rows;

}  // namespace hornbill
