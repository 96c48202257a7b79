// `alert-debug`: each packet that has alerts, with all that is known of it, for people to read.
#include <fmt/format.h>

#include "base/text.h"
#include "output/eve_fields.h"
#include "output/hex_dump.h"
#include "output/output.h"
#include "output/output_types.h"

namespace hornbill {
namespace {

std::string_view in_capitals(bool truth) { return truth ? "TRUE" : "FALSE"; }

class AlertDebug final : public Output {
public:
    AlertDebug(OutputContext& common, std::size_t log)
        : Output{common, {Topic::packet}}, log_{log} {}

    void on_packet(const PacketContext& context, const Findings& findings,
                   PacketBacklog* /*backlog*/) override {
        if (findings.alerts.empty()) return;
        out().append("+================\n");
        write_headers(context.packet);
        if (context.flow != nullptr) {
            write_flow(context);
            write_variables(*context.variables);
        }
        write_variables(findings.packet_variables);
        write_bytes("PACKET", context.packet.layer->bytes);
        write("ALERT CNT:           ", findings.alerts.size());
        for (std::size_t index = 0; index < findings.alerts.size(); ++index)
            write_alert(context, findings.alerts[index], index);
    }

private:
    static constexpr std::size_t most_stream_bytes = 65536;

    ByteBuffer& out() { return text_for(log_); }

    template <typename Value>
    void write(std::string_view label, const Value& value) {
        fmt::memory_buffer line;
        fmt::format_to(std::back_inserter(line), "{:<19}{}", label, value);
        append_printable(out(), {line.data(), line.size()});
        out().append('\n');
    }

    void write_time(std::string_view label, Time time) {
        common_.scratch.clear();
        common_.times.append_month_first(common_.scratch, time);
        write(label, common_.scratch.view());
    }

    void write_bytes(std::string_view name, Bytes bytes, std::size_t column = 0) {
        write(fmt::format("{:<{}}", fmt::format("{} LEN:", name), column), bytes.size());
        out().append(name);
        out().append(":\n");
        append_hex_dump(out(), bytes);
    }

    void write_headers(const Packet& packet);
    void write_flow(const PacketContext& context);
    void write_variables(const FlowVariables& variables);
    void write_alert(const PacketContext& context, const Alert& alert, std::size_t index);

    std::size_t log_;
};

void AlertDebug::write_headers(const Packet& packet) {
    write_time("TIME:", packet.time());
    if (!packet.is_pseudo() && !common_.is_live) write("PCAP PKT NUM:", packet.layer->number);
    write("PKT SRC:", name_of(packet.layer->origin));
    if (packet.ip_version() == 0) return;
    const Endpoints& ends = packet.ends;
    write("SRC IP:", to_string(ends.source));
    write("DST IP:", to_string(ends.destination));
    write("PROTO:", ends.protocol);
    if (!ends.has_ports()) return;
    write("SRC PORT:", ends.source_port);
    write("DST PORT:", ends.destination_port);
    if (!packet.is_tcp() || packet.is_pseudo()) return;
    write("TCP SEQ:", packet.tcp.sequence);
    write("TCP ACK:", packet.tcp.acknowledgement);
}

void AlertDebug::write_flow(const PacketContext& context) {
    const Flow& flow = *context.flow;
    const bool to_server = context.direction == Direction::to_server;
    write("FLOW:", fmt::format("to_server: {}, to_client: {}", in_capitals(to_server),
                               in_capitals(!to_server)));
    write_time("FLOW Start TS:", flow.start);
    write("FLOW PKTS TODST:", flow.traffic.to_server.packets);
    write("FLOW PKTS TOSRC:", flow.traffic.to_client.packets);
    write("FLOW Total Bytes:", flow.traffic.to_server.bytes + flow.traffic.to_client.bytes);
    write("FLOW ACTION:", fmt::format("DROP: {}", in_capitals(flow.is_dropped())));
    const bool is_known = is_protocol(context.protocol());
    write("FLOW APP_LAYER:", fmt::format("DETECTED: {}, PROTO {}", in_capitals(is_known),
                                         is_known ? protocol_of(context).name : "unknown"));
}

void AlertDebug::write_variables(const FlowVariables& variables) {
    using enum VariableName::Kind;
    for (const auto& [name, number, text] : variables) {
        if (name->kind == flow_bit) write("FLOWBIT:", name->text);
        if (name->kind == flow_integer)
            write("FLOWINT:", fmt::format(R"("{}" => {})", name->text, number));
        if (name->kind == flow_text || name->kind == packet_text)
            write(name->kind == flow_text ? "FLOWVAR:" : "PKTVAR:",
                  fmt::format(R"("{}" => "{}")", name->text, text.view()));
    }
}

void AlertDebug::write_alert(const PacketContext& context, const Alert& alert, std::size_t index) {
    constexpr std::size_t column = 21;
    const RuleLabel& label = alert.rule->label;
    const auto field = [&](std::string_view name, const auto& value) {
        write(fmt::format("{:<{}}", fmt::format("ALERT {} [{:02}]:", name, index), column), value);
    };
    field("MSG", alert.message().empty() ? "(null)" : alert.message());
    field("GID", label.gid);
    field("SID", label.sid);
    field("REV", label.rev);
    field("CLASS", label.category.empty() ? "<none>" : label.category);
    field("PRIO", label.priority);
    const std::string_view raw_place = alert.in_stream ? "STREAM" : "PACKET";
    field("FOUND IN", alert.rule->type == RuleType::transaction ? "STATE" : raw_place);
    field("IN TX", alert.transaction != nullptr ? std::to_string(alert.transaction->id) : "N/A");
    if (!context.packet.payload.empty()) write_bytes("PAYLOAD", context.packet.payload, column);
    if (!alert.in_stream || context.tcp == nullptr) return;
    common_.scratch.clear();
    eve::append_stream(common_.scratch, *context.tcp, context.direction,
                       context.tcp->stream(context.direction).bytes.start(), UINT64_MAX,
                       most_stream_bytes);
    if (!common_.scratch.empty()) write_bytes("STREAM DATA", common_.scratch.view(), column);
}

void add_alert_debug(const Setting& entry, OutputSettings& all) {
    all.groups_alerts = all.alerts_show_streams = true;
    all.add<AlertDebug>(all.add_log(entry, "alert-debug.log"));
}

}  // namespace

constinit const OutputType alert_debug{.configure = add_alert_debug, .has_log = true};

}  // namespace hornbill
