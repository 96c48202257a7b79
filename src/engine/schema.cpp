#include "engine/schema.h"

#include "capture/file/file_source.h"
#include "decode/defragmenter.h"
#include "output/stats_settings.h"
#include "rules/loader.h"
#include "threads/threading.h"
#include "worker/settings.h"

namespace hornbill {
namespace {

struct RecordSwitch {
    bool enabled;
};
constexpr auto record_switch = table_of<RecordSwitch>(
    {{"enabled", as::flag<&RecordSwitch::enabled>, "yes", "Write the protocol's records"}});

constexpr std::string_view other_capture = "This way of capturing cannot be chosen";
constexpr std::string_view long_gone = "Suricata 8 does not have it either";
constexpr std::string_view respelt = "An old spelling, which counts unless the usual is given";

// What no part of ours reads.
constexpr auto other_rows = std::to_array<SettingRow>({
    {"firewall.enabled", as::unsafe("no"), "", "Use drop and pass rules, or the system's firewall"},
    {"firewall.rule-path", as::no_effect, "", "There is no firewall mode"},
    {"firewall.rule-files", as::no_effect, "", "There is no firewall mode"},
    {"multi-detect", as::unsafe("no"), "", "Run an engine for each tenant"},
    {"plugins", as::unsafe(), "", "Suricata's plugins need Suricata"},
    {"outputs.*.alert-pf", as::unsafe("no"), "", "Run inline to block traffic"},
    {"outputs.*.unified2-alert", as::unsupported("no"), "", long_gone},
    {"outputs.*.alert-prelude", as::unsupported("no"), "", long_gone},
    {"outputs.*.alert-json-log", as::unsupported("no"), "", long_gone},
    {"outputs.*.dns-log", as::unsupported("no"), "", long_gone},
    {"outputs.*.file-log", as::unsupported("no"), "", long_gone},
    {"outputs.*.drop", as::unsupported("no"), "", long_gone},
    {"outputs.*.pcap-info", as::unsupported("no"), "", long_gone},
    {"af-xdp", as::no_effect, "", other_capture},
    {"dpdk", as::no_effect, "", other_capture},
    {"ipfw", as::no_effect, "", other_capture},
    {"napatech", as::no_effect, "", other_capture},
    {"netmap", as::no_effect, "", other_capture},
    {"nflog", as::no_effect, "", other_capture},
    {"pfring", as::no_effect, "", other_capture},
    {"app-layer.protocols.ikev2", as::no_effect, "", long_gone},
    {"app-layer.protocols.msn", as::no_effect, "", long_gone},
    {"cuda", as::no_effect, "", long_gone},
    {"luajit", as::no_effect, "", long_gone},
    {"mpipe", as::no_effect, "", long_gone},
    {"pattern-matcher", as::no_effect, "", long_gone},
    {"asn1-max-frames", as::no_effect, "", "The keyword asn1 reads one element"},
    {"libhtp", as::no_effect, "", respelt},
    {"outputs.*.eve-log.type", as::no_effect, "", respelt},
    {"capture.checksum-validation", as::no_effect, "",
     "Except none and all, which set stream.checksum-validation"},
});

}  // namespace

Schema engine_schema(Protocols protocols) {
    Schema schema;
    for (const SettingRows rows :
         {rule_rows, detect_rows, engine_rows, threading_rows, file_source_rows, live_rows})
        schema.add(rows);
    for (const CaptureMethod* method : capture_methods) schema.add(method->rows);
    schema.add(decoder_rows, "decoder");
    for (const SettingRows rows : {defrag_rows, flow_rows, stream_rows, exception_rows})
        schema.add(rows);
    for (const Protocol* protocol : protocols) {
        if (!protocol->configured_as.empty()) continue;
        const std::string section = "app-layer.protocols." + std::string{protocol->name};
        schema.add(protocol_rows, section);
        schema.add(protocol->settings, section);
    }
    schema.add(stats_rows);
    schema.add(output_rows);
    for (const Protocol* protocol : protocols) {
        if (protocol->make_recorder == nullptr) continue;
        const std::string type = "outputs.*.eve-log.types.*." + std::string{protocol->name};
        schema.add(record_switch, type);
        schema.add(protocol->record_settings, type);
    }
    schema.add(other_rows);
    return schema;
}

}  // namespace hornbill
