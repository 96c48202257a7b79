#include "output/output_types.h"

#include <array>
#include <deque>

#include "output/records/eve_output.h"

namespace hornbill {
namespace {

template <typename Type>
struct TypeRow {
    std::string_view name;
    const Type* type;
    std::string_view help;
};

// What they write of one packet or flow comes in the order of these tables.
constexpr auto output_types = std::to_array<TypeRow<OutputType>>({
    {"fast", &fast_log, "A line for each alert, in fast.log"},
    {"syslog", &syslog_alerts, "A message for each alert, to syslog"},
    {"eve-log", &eve_log, "JSON records, in eve.json"},
    {"stats", &stats_log, "A table of the counters, in stats.log"},
    {"file-store", &file_store, "Files from the traffic"},
    {"tls-store", &tls_store, "Certificates that rules ask for"},
    {"pcap-log", &pcap_log, "Packets, in capture files"},
    {"tcp-data", &tcp_data, "Reassembled streams, in tcp-data.log"},
    {"http-body-data", &http_body_data, "The bodies of HTTP/1, in http-body-data.log"},
    {"alert-debug", &alert_debug, "Alerts with their packets and flows, in alert-debug.log"},
    {"http-log", &http_log, "A line for each request of HTTP/1, in http.log"},
    {"tls-log", &tls_log, "A line for each handshake, in tls.log"},
    {"lua", &script_output, "Lua scripts, which write what they like"},
});

constexpr auto eve_types = std::to_array<TypeRow<EveType>>({
    {"arp", &arp_records, "ARP messages"},
    {"metadata", &metadata_records, "Packets for which rules have noted variables"},
    {"alert", &alert_records, "Alerts and tagged packets"},
    {"anomaly", &anomaly_records, "Events of decoders, streams and parsers"},
    {"drop", &drop_records, "Dropped packets"},
    {"stream", &stream_records, "TCP segments with the state of their connection, as stream_tcp"},
    {"files", &file_records, "Files that were transferred"},
    {"frame", &frame_records, "The frames of protocols"},
    {"netflow", &netflow_records, "Each direction of a flow, at its end"},
    {"flow", &flow_records, "Each flow, at its end"},
    {"stats", &stats_records, "The counters"},
});

struct EntrySwitch {
    bool enabled;
};
constexpr auto output_switch =
    table_of<EntrySwitch>({{"enabled", as::flag<&EntrySwitch::enabled>, "no", ""}});
constexpr auto type_switch =
    table_of<EntrySwitch>({{"enabled", as::flag<&EntrySwitch::enabled>, "yes", ""}});

template <typename Switch>
NamedEntries enabled_in(const Setting& list, const Switch& rows) {
    NamedEntries entries = list.named_items();
    std::erase_if(entries, [&](const auto& each) { return !rows.read(each.second).enabled; });
    return entries;
}

std::vector<Setting> entries_named(std::string_view name, const NamedEntries& all, bool repeats) {
    std::vector<Setting> found;
    for (const auto& [each, entry] : all) {
        if (each != name) continue;
        if (!repeats) found.clear();
        found.push_back(entry);
    }
    return found;
}

// Sections refer to their rows, so this keeps them.
class OutputRows {
public:
    OutputRows() {
        for (const auto& row : eve_types) mount(of_eve_types_, row, type_switch.rows.front());
        for (const auto& row : output_types) {
            mount(of_outputs_, row, output_switch.rows.front());
            if (row.type->has_log) of_outputs_.push_back(section(row.name, of_logs_));
        }
        of_outputs_.push_back(section("eve-log.types.*", of_eve_types_));
        all.assign(general_output_rows.begin(), general_output_rows.end());
        all.push_back(section("outputs.*", of_outputs_));
    }

    std::vector<SettingRow> all;

private:
    static SettingRow section(std::string_view path, SettingRows rows) {
        return {
            path,
            {.use = SettingForm::Use::section, .first_row = rows.data(), .row_count = rows.size()},
            "",
            ""};
    }

    template <typename Type>
    void mount(std::vector<SettingRow>& rows, const TypeRow<Type>& row, SettingRow enabled) {
        enabled.help = row.help;
        rows.push_back(section(row.name, {&switches_.emplace_back(enabled), 1}));
        rows.push_back(section(row.name, row.type->settings));
    }

    std::deque<SettingRow> switches_;
    std::vector<SettingRow> of_logs_ = rows_of_destinations();
    std::vector<SettingRow> of_eve_types_;
    std::vector<SettingRow> of_outputs_;
};

const OutputRows rows_of_outputs;

}  // namespace

const SettingRows output_rows = rows_of_outputs.all;

void add_outputs(const Setting& list, OutputSettings& all) {
    const NamedEntries entries = enabled_in(list, output_switch);
    for (const auto& row : output_types)
        for (const Setting& entry : entries_named(row.name, entries, row.type->repeats))
            row.type->configure(entry, all);
}

void add_eve_types(const Setting& list, const EveOptions& eve, OutputSettings& all) {
    const NamedEntries entries = enabled_in(list, type_switch);
    for (const auto& row : eve_types)
        for (const Setting& entry : entries_named(row.name, entries, false))
            row.type->configure(entry, eve, all);
    add_transaction_records(list, entries, eve, all);
}

}  // namespace hornbill
