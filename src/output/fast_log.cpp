#include <fmt/format.h>

#include "base/ip_protocols.h"
#include "base/text.h"
#include "output/reporter.h"

namespace hornbill {

void Reporter::write_fast_alert(ByteBuffer& out, const Packet& packet, const Alert& alert) {
    const auto print = [&]<typename... Values>(fmt::format_string<Values...> format,
                                               Values... values) {
        fmt::memory_buffer text;
        fmt::format_to(std::back_inserter(text), format, std::move(values)...);
        out.append({text.data(), text.size()});
    };
    const RuleLabel& label = alert.rule->label;
    times_.append_month_first(out, packet.time());
    const Bytes drop = settings_.ips ? "[Drop] " : "[wDrop] ";
    print("  {}[**] [{}:{}:{}] ", alert.blocks() ? drop : "", label.gid, label.sid, label.rev);
    append_printable(out, label.message.empty() ? "(null)" : std::string_view{label.message});
    out.append(" [**] [Classification: ");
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

}  // namespace hornbill
