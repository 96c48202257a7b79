// Records of dropped packets, and the verdict that alerts share with them.
#include "base/cursor.h"
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

void write_ip_header(JsonWriter& json, const Packet& packet) {
    const IpFields& ip = packet.ip;
    Cursor header{ip.header};
    const std::uint32_t first_word = header.be32();
    if (packet.ip_version() == 4) {
        json.number("len", first_word & 0xffffU);
        json.number("tos", ip.tos);
        json.number("ttl", ip.ttl);
        json.number("ipid", ip.id);
    } else if (packet.ip_version() == 6) {
        json.number("len", header.be16());
        json.number("tc", ip.tos);
        json.number("hoplimit", ip.ttl);
        json.number("flowlbl", first_word & 0xfffffU);
    }
}

void write_transport_header(JsonWriter& json, const Packet& packet) {
    if (packet.is_tcp()) {
        const TcpFields& tcp = packet.tcp;
        json.number("tcpseq", tcp.sequence);
        json.number("tcpack", tcp.acknowledgement);
        json.number("tcpwin", tcp.window);
        json.flag("syn", tcp.has(tcp_flag::syn));
        json.flag("ack", tcp.has(tcp_flag::ack));
        json.flag("psh", tcp.has(tcp_flag::psh));
        json.flag("rst", tcp.has(tcp_flag::rst));
        json.flag("urg", tcp.has(tcp_flag::urg));
        json.flag("fin", tcp.has(tcp_flag::fin));
        json.number("tcpres", octet(packet.transport_header[12]) & 0xfU);
        json.number("tcpurgp", tcp.urgent_pointer);
    } else if (packet.is_udp()) {
        json.number("udplen", Cursor{after(packet.transport_header, 4)}.be16());
    } else if (packet.is_icmp()) {
        json.number("icmp_id", packet.icmp.id.value_or(0));
        json.number("icmp_seq", packet.icmp.sequence.value_or(0));
    }
}

struct DropOptions {
    bool alerts, verdict;
    bool every_packet;  // or only the first of a dropped flow in each direction
};

constexpr auto drops_of_flows = std::to_array<Spelling<bool>>({{"start", false}, {"all", true}});
constexpr auto drop_rows = table_of<DropOptions>({
    {"alerts", as::flag<&DropOptions::alerts>, "no", "Add the rule that dropped it"},
    {"verdict", as::flag<&DropOptions::verdict>, "no", "Add what became of the packet"},
    {"flows", as::choice<&DropOptions::every_packet, drops_of_flows>, "start",
     "Which packets of a dropped flow are logged"},
});

class DropRecord final : public EveOutput {
public:
    DropRecord(OutputContext& common, const EveOptions& eve, DropOptions options)
        : EveOutput{common, {Topic::after_alerts}, eve}, options_{options} {}

    void after_alerts(const PacketContext& context, const Findings& findings) override {
        if (!context.verdict.dropped || context.packet.is_pseudo()) return;
        const DropReason reason = *context.verdict.dropped;
        const bool is_repeat =
            context.flow != nullptr && !findings.dropping &&
            (!context.flow->is_dropped() || context.flow->drop_logged[context.direction]);
        if (is_repeat && !options_.every_packet) return;

        JsonWriter json = begin(context, {"drop", context.direction});
        if (context.flow != nullptr) json.text("direction", name_of(context.direction));
        json.open("drop");
        write_headers(json, context.packet);
        json.text("reason", drop_reason_names[static_cast<std::size_t>(reason)].record);
        json.close();
        if (options_.verdict) write_verdict(json, context);
        if (options_.alerts && findings.dropping) {
            json.open("alert");
            write_signature(json, *findings.dropping, findings.dropping->label.message, true,
                            context.packet.ends);
            json.close();
        }
        end(json);
    }

private:
    DropOptions options_;
};

void add_drops(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    all.add<DropRecord>(eve, drop_rows.read(entry));
}

}  // namespace

constinit const EveType drop_records{.settings = drop_rows, .configure = add_drops};

void EveOutput::write_headers(JsonWriter& json, const Packet& packet) {
    write_ip_header(json, packet);
    write_transport_header(json, packet);
}

void EveOutput::write_verdict(JsonWriter& json, const PacketContext& context) {
    constexpr std::array<std::string_view, 4> targets{"", "to_client", "to_server", "both"};
    const Verdict& verdict = context.verdict;
    const bool rejected = verdict.rejected != Rejected::nobody;
    json.open("verdict");
    json.text("action", verdict.dropped ? "drop" : verdict.passed && !rejected ? "pass" : "alert");
    if (rejected) {
        json.text("reject-target", targets[static_cast<std::size_t>(verdict.rejected)]);
        json.open_array("reject");
        if (context.packet.is_tcp()) json.text("tcp-reset");
        if (context.packet.is_udp() || context.packet.is_icmp()) json.text("icmp-prohib");
        json.close_array();
    }
    json.close();
}

}  // namespace hornbill
