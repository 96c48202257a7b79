#include <fmt/format.h>

#include "base/ip_protocols.h"
#include "base/text.h"
#include "output/output.h"
#include "output/output_types.h"
#include "output/sinks/syslog_sink.h"

namespace hornbill {
namespace {

class FastLog final : public Output {
public:
    // Syslog has the time by itself, and does without the stars.
    FastLog(OutputContext& common, std::size_t log, bool is_for_syslog)
        : Output{common, {Topic::alert}}, log_{log}, is_for_syslog_{is_for_syslog} {}

    void on_alert(const PacketContext& context, const Alert& alert) override;

private:
    std::size_t log_;
    bool is_for_syslog_;
};

void FastLog::on_alert(const PacketContext& context, const Alert& alert) {
    const Packet& packet = context.packet;
    ByteBuffer& out = text_for(log_);
    const auto print = [&]<typename... Values>(fmt::format_string<Values...> format,
                                               Values... values) {
        fmt::memory_buffer text;
        fmt::format_to(std::back_inserter(text), format, std::move(values)...);
        out.append({text.data(), text.size()});
    };
    const RuleLabel& label = alert.rule->label;
    const Bytes stars = is_for_syslog_ ? "" : "[**] ";
    if (!is_for_syslog_) {
        common_.times.append_month_first(out, packet.time());
        out.append("  ");
    }
    const Bytes drop = common_.settings.ips ? "[Drop] " : "[wDrop] ";
    print("{}{}[{}:{}:{}] ", alert.blocks() ? drop : "", stars, label.gid, label.sid, label.rev);
    append_printable(out, alert.message().empty() ? "(null)" : alert.message());
    // Programs that parse these lines allow for anything new only in the message.
    if (context.is_decrypted) out.append(" (decrypted)");
    print(" {}[Classification: ", stars);
    append_printable(out, label.category.empty() ? "(null)" : label.category);
    print("] [Priority: {}] ", label.priority);

    if (packet.ip_version() == 0) {
        out.append("[**] [Raw pkt: ");
        for (const char byte : first(packet.layer->bytes, 32)) print("{:02X} ", octet(byte));
        print("] [pcap file packet: {}]\n", packet.layer->number);
        return;
    }
    const Endpoints& ends = packet.ends;
    if (const auto name = ip_protocol_name(ends.protocol)) {
        print("{{{}}} ", *name);
    } else {
        print("{{PROTO:{:03}}} ", ends.protocol);
    }
    append_address(out, ends.source);
    print(":{} -> ", packet.is_icmp() ? std::uint16_t{packet.icmp.type} : ends.source_port);
    append_address(out, ends.destination);
    print(":{}\n", packet.is_icmp() ? std::uint16_t{packet.icmp.code} : ends.destination_port);
}

void add_fast_log(const Setting& entry, OutputSettings& all) {
    all.add<FastLog>(all.add_log(entry, "fast.log"), false);
}

constexpr auto syslog_alert_rows = syslog_table("error");

void add_syslog_alerts(const Setting& entry, OutputSettings& all) {
    all.add<FastLog>(all.add_log(syslog_destination(syslog_alert_rows.read(entry))), true);
}

}  // namespace

constinit const OutputType fast_log{.configure = add_fast_log, .has_log = true, .repeats = true};
constinit const OutputType syslog_alerts{
    .settings = syslog_alert_rows, .configure = add_syslog_alerts, .repeats = true};

}  // namespace hornbill
