// What an AppLayer reports, under Suricata's names.
#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "worker/app_layer.h"

namespace hornbill {
namespace {

// In the order of Suricata's stats.log. Any others follow.
std::vector<const ProtocolList::Entry*> in_listed_order(const ProtocolList& protocols) {
    const std::vector<std::string_view> order = split(
        "http ftp smtp tls ssh imap smb dcerpc dns modbus enip dnp3 nfs ntp ftp-data tftp ike krb5 "
        "quic dhcp sip rfb mqtt pgsql telnet websocket ldap doh2 rdp http2 bittorrent-dht pop3 "
        "mdns "
        "snmp",
        ' ');
    std::vector<const ProtocolList::Entry*> entries;
    for (const ProtocolList::Entry& entry : protocols) entries.push_back(&entry);
    std::ranges::stable_sort(entries, {}, [&](const ProtocolList::Entry* entry) {
        return std::ranges::find(order, entry->protocol->name);
    });
    return entries;
}

}  // namespace

// The flows of a protocol that has only one transport are listed among those of TCP.
void AppLayer::report_protocols(Stats& stats, Transport transport) const {
    const bool is_tcp = transport == Transport::tcp;
    const std::string suffix = is_tcp ? "_tcp" : "_udp";
    stats.add("app_layer.flow.*", "failed" + suffix,
              unrecognised_flows_[static_cast<std::size_t>(transport)]);
    if (is_tcp) stats.add("app_layer.error.*.gap", "failed_tcp", 0);
    for (const ProtocolList::Entry* entry : in_listed_order(recogniser_.protocols)) {
        const Protocol& protocol = *entry->protocol;
        const bool has_both = protocol.over_tcp && protocol.over_udp;
        const std::string name = std::string{protocol.name} + (has_both ? suffix : "");
        if (!has_both && entry->enabled()) stats.add("app_layer.flow.*", name, 0);
        if (!(is_tcp ? entry->over_tcp : entry->over_udp)) continue;

        const Counts& counts = counts_[index_of(entry->id)][static_cast<std::size_t>(transport)];
        stats.add("app_layer.flow.*", name, counts.flows);
        if (!entry->parsed || protocol.configure == nullptr) continue;
        stats.add("app_layer.tx.*", name, counts.transactions);
        if (is_tcp) stats.add("app_layer.error.*.gap", name, counts.gap_errors);
        stats.add("app_layer.error.*.alloc", name, 0);
        stats.add("app_layer.error.*.parser", name, counts.parser_errors);
        stats.add("app_layer.error.*.internal", name, 0);
    }
}

void AppLayer::report(Stats& stats) const {
    for (const Transport transport : {Transport::tcp, Transport::udp})
        report_protocols(stats, transport);

    const auto held_by = [&](std::string_view name) -> std::uint64_t {
        const ProtocolList::Entry* entry = recogniser_.protocols.find(name);
        if (entry == nullptr) return 0;
        return static_cast<std::uint64_t>(
            counts_[index_of(entry->id)][static_cast<std::size_t>(Transport::tcp)].held);
    };
    stats.add("http.memuse", held_by("http"));
    stats.add("http.byterange.memuse", worker_ == 0 ? shared_.ranges.memory_held() : 0);
    stats.add("unseen.late_ranges", worker_ == 0 ? shared_.ranges.lost_files() : 0);
    stats.add("ftp.memuse", held_by("ftp") + held_by("ftp-data"));
    stats.add("app_layer.expectations", worker_ == 0 ? shared_.announcements.size() : 0);

    // The zeros fix the order.
    for (const CounterRow& row : common_limit_rows) stats.add(row, 0);
    for (const ProtocolList::Entry& entry : recogniser_.protocols)
        for (const CounterRow& row : entry.protocol->limits) stats.add(row, 0);
    for (const auto& [row, flows] : limit_hits_) stats.add(*row, flows);
}

}  // namespace hornbill
