// The records of a flow at its end: `flow` for both directions, and `netflow` for each.
#include "output/records/eve_output.h"
#include "rules/requirements.h"

namespace hornbill {
namespace {

bool is_icmp(const Flow& flow) {
    return flow.ends.protocol == ip_protocol::icmp || flow.ends.protocol == ip_protocol::icmpv6;
}

void write_flow_identity(JsonWriter& json, const Flow& flow, Direction direction,
                         bool with_version) {
    eve::write_vlans(json, flow.vlans);
    eve::write_endpoints(json, flow.endpoints(direction));
    if (with_version) json.number("ip_v", flow.ends.source.version);
    eve::write_ip_protocol(json, flow.ends.protocol);
    if (flow.ends.protocol == ip_protocol::esp) json.number("spi", flow.esp_spi);
    if (!is_icmp(flow)) return;
    json.number("icmp_type", flow.icmp[direction].type);
    json.number("icmp_code", flow.icmp[direction].code);
}

void write_icmp_response(JsonWriter& json, const Flow& flow) {
    if (!is_icmp(flow) || flow.traffic.to_client.packets == 0) return;
    json.number("response_icmp_type", flow.icmp.to_client.type);
    json.number("response_icmp_code", flow.icmp.to_client.code);
}

void write_exceptions(JsonWriter& json, const Flow& flow) {
    if (flow.exceptions == decltype(flow.exceptions){}) return;
    json.open_array("exception_policy");
    for (std::size_t index = 0; index < flow.exceptions.size(); ++index) {
        if (!flow.exceptions[index]) continue;
        json.open();
        json.text("target", exception_kinds[index].target);
        json.text("policy", name_of(*flow.exceptions[index]));
        json.close();
    }
    json.close_array();
}

void write_flow_course(JsonWriter& json, const FlowSummary& summary, bool alerted,
                       TimeFormatter& times) {
    constexpr std::array<std::string_view, 4> states{R"("new")", R"("established")", R"("closed")",
                                                     R"("bypassed","bypass":"local")"};
    constexpr std::array<std::string_view, 4> reasons{R"("timeout")", R"("shutdown")",
                                                      R"("tcp_reuse")", R"("forced")"};
    const Flow& flow = summary.flow;
    json.open("flow");
    eve::write_flow_totals(json, flow, times);
    eve::write_time(json, "end", flow.last_seen, times);
    json.number("age", flow.age());
    json.raw("state", states[static_cast<std::size_t>(flow.state)]);
    json.raw("reason", reasons[static_cast<std::size_t>(summary.reason)]);
    json.flag("alerted", alerted);
    if (flow.is_elephant.to_server || flow.is_elephant.to_client) json.flag("elephant", true);
    if (!flow.is_inspected()) json.text("action", flow.is_dropped() ? "drop" : "pass");
    write_exceptions(json, flow);
    if (summary.transactions > 0) json.number("tx_cnt", summary.transactions);
    json.close();
}

std::uint8_t flags_of(const TcpSession* tcp, Direction direction) {
    return tcp != nullptr ? tcp->tracker.senders[direction].flags_seen : 0;
}

void write_flags(JsonWriter& json, JsonWriter::Key key, std::uint8_t flags) {
    const auto byte = static_cast<char>(flags);
    json.hex(key, {&byte, 1});
}

void write_flag_names(JsonWriter& json, std::uint8_t all) {
    using namespace tcp_flag;
    constexpr auto names =
        std::to_array<std::pair<std::uint8_t, JsonWriter::Key>>({{syn, {"syn"}},
                                                                 {fin, {"fin"}},
                                                                 {rst, {"rst"}},
                                                                 {psh, {"psh"}},
                                                                 {ack, {"ack"}},
                                                                 {urg, {"urg"}},
                                                                 {ece, {"ecn"}},
                                                                 {cwr, {"cwr"}}});
    for (const auto& [flag, key] : names)
        if ((all & flag) != 0) json.flag(key, true);
}

void write_tcp(JsonWriter& json, const TcpSession* tcp) {
    const std::uint8_t all =
        flags_of(tcp, Direction::to_server) | flags_of(tcp, Direction::to_client);
    json.open("tcp");
    write_flags(json, "tcp_flags", all);
    write_flags(json, "tcp_flags_ts", flags_of(tcp, Direction::to_server));
    write_flags(json, "tcp_flags_tc", flags_of(tcp, Direction::to_client));
    write_flag_names(json, all);
    if (tcp != nullptr) {
        const TcpStream& client = tcp->stream(Direction::to_server);
        const TcpStream& server = tcp->stream(Direction::to_client);
        json.text("state", name_of(tcp->tracker.state()));
        if (server.has_gap) json.flag("tc_gap", true);
        if (client.has_gap) json.flag("ts_gap", true);
        // These count buffers of Suricata's, which has one for each stream unless gaps are huge.
        json.raw(R"("ts_max_regions":1,"tc_max_regions":1)");
        if (client.urgent_bytes > 0) json.number("ts_urgent_oob_data", client.urgent_bytes);
        if (server.urgent_bytes > 0) json.number("tc_urgent_oob_data", server.urgent_bytes);
    }
    json.close();
}

class FlowOutput : public EveOutput {
public:
    FlowOutput(OutputContext& common, const EveOptions& eve)
        : EveOutput{common, {Topic::flow}, eve} {}

protected:
    JsonWriter begin_of_flow(const FlowSummary& summary, std::string_view type) {
        JsonWriter json{text_for(eve_.log)};
        json.open();
        eve::write_time(json, "timestamp", summary.now, common_.times);
        eve::write_flow_ids(json, summary.flow);
        write_interface(json);
        json.plain("event_type", [&](ByteBuffer& out) { out.append(type); });
        if (summary.decrypted) json.flag("decrypted", true);
        return json;
    }

    void write_options(JsonWriter& json, const FlowSummary& summary, Direction direction) {
        if (eve_.version) json.text("suricata_version", suricata_version);
        if (eve_.metadata) eve::write_variables(json, &summary.variables, nullptr);
        if (eve_.ethernet) eve::write_flow_macs(json, summary.flow, direction);
        if (eve_.community_id)
            eve::write_community_id(json, summary.flow, eve_.community_id_seed, common_.scratch);
    }
};

class NetflowRecord final : public FlowOutput {
public:
    using FlowOutput::FlowOutput;

    void on_flow(const FlowSummary& summary, bool /*alerted*/) override {
        for (const Direction direction : both_directions) write(summary, direction);
    }

private:
    void write(const FlowSummary& summary, Direction direction) {
        const Flow& flow = summary.flow;
        const Flow::Traffic& traffic = flow.traffic[direction];
        if (traffic.packets == 0) return;
        const ProtocolId recognised = summary.protocols.recognised[direction];
        JsonWriter json = begin_of_flow(summary, "netflow");
        write_flow_identity(json, flow, direction, false);
        json.text("app_proto", common_.settings.protocols.name_of(recognised != ProtocolId::unknown
                                                                      ? recognised
                                                                      : summary.protocols.current));
        json.open("netflow");
        json.number("pkts", traffic.packets);
        json.number("bytes", traffic.bytes);
        eve::write_time(json, "start", flow.start, common_.times);
        eve::write_time(json, "end", flow.last_seen, common_.times);
        json.number("age", flow.age());
        json.number("min_ttl", traffic.lowest_ttl);
        json.number("max_ttl", traffic.highest_ttl);
        if (summary.transactions > 0) json.number("tx_cnt", summary.transactions);
        json.close();
        if (flow.ends.protocol == ip_protocol::tcp) {
            json.open("tcp");
            write_flags(json, "tcp_flags", flags_of(summary.tcp, direction));
            write_flag_names(json, flags_of(summary.tcp, direction));
            json.close();
        }
        write_options(json, summary, direction);
        end(json);
    }
};

class FlowRecord final : public FlowOutput {
public:
    using FlowOutput::FlowOutput;

    void on_flow(const FlowSummary& summary, bool alerted) override {
        const Flow& flow = summary.flow;
        JsonWriter json = begin_of_flow(summary, "flow");
        write_flow_identity(json, flow, Direction::to_server, true);
        write_icmp_response(json, flow);
        eve::write_app_protocols(json, summary.protocols, common_.settings.protocols);
        if (summary.decrypted && summary.decrypted != ProtocolId::unknown)
            json.text("app_proto_decrypted",
                      common_.settings.protocols.name_of(*summary.decrypted));
        if (const CounterRow* reason = summary.not_decrypted)
            json.text("not_decrypted", after(reason->name, reason->name.rfind('.') + 1));
        write_flow_course(json, summary, alerted, common_.times);
        write_options(json, summary, Direction::to_server);
        if (flow.ends.protocol == ip_protocol::tcp) write_tcp(json, summary.tcp);
        end(json);
    }
};

}  // namespace

constinit const EveType netflow_records{.configure = add_plain_record<NetflowRecord>};
constinit const EveType flow_records{.configure = add_plain_record<FlowRecord>};

}  // namespace hornbill
