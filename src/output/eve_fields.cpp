#include "output/eve_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/encoding.h"
#include "base/ip_protocols.h"
#include "base/text.h"
#include "codec/base64.h"
#include "codec/digests.h"

namespace hornbill::eve {
namespace {

using Variable = FlowVariables::Variable;
using Kind = VariableName::Kind;

constexpr std::string_view traffic_id_prefix = "traffic/id/";
constexpr std::string_view traffic_label_prefix = "traffic/label/";

// Writes `key` with what `fill` puts in it, unless that is nothing.
template <typename Fill>
void unless_empty(JsonWriter& json, JsonWriter::Key key, bool is_array, Fill fill) {
    const std::size_t before = json.mark();
    is_array ? json.open_array(key) : json.open(key);
    const std::size_t inside = json.mark();
    fill();
    if (json.mark() == inside) {
        json.rewind(before);
    } else {
        is_array ? json.close_array() : json.close();
    }
}

template <typename Write>
void write_kind(JsonWriter& json, JsonWriter::Key key, bool is_array,
                const FlowVariables* variables, Kind kind, Write write) {
    if (variables == nullptr) return;
    unless_empty(json, key, is_array, [&] {
        for (const Variable& variable : *variables)
            if (variable.name->kind == kind) write(variable, std::string_view{variable.name->text});
    });
}

void write_texts(JsonWriter& json, JsonWriter::Key key, const FlowVariables* variables, Kind kind) {
    // Captures named `key` and `value` make one entry together.
    Bytes captured_key;
    write_kind(json, key, true, variables, kind,
               [&](const Variable& variable, std::string_view name) {
                   if (kind == Kind::packet_text && name == "key") {
                       captured_key = variable.text.view();
                       return;
                   }
                   json.open();
                   json.key(name == "value" && !captured_key.empty() ? captured_key : name);
                   json.dotted(variable.text.view());
                   json.close();
               });
}

void write_mac(JsonWriter& json, JsonWriter::Key key, const MacAddresses::Mac& mac) {
    json.hex(key, {mac.data(), mac.size()}, ':');
}

void write_macs(JsonWriter& json, JsonWriter::Key key, const MacAddresses& macs) {
    json.open_array(key);
    for (const auto& mac : macs.all())
        json.plain([&](ByteBuffer& out) { append_hex(out, {mac.data(), mac.size()}, ':'); });
    json.close_array();
}

}  // namespace

void write_time(JsonWriter& json, JsonWriter::Key key, Time time, TimeFormatter& formatter) {
    json.plain(key, [&](ByteBuffer& out) { formatter.append_iso(out, time); });
}

void write_flow_ids(JsonWriter& json, const Flow& flow) {
    json.number("flow_id", flow.id);
    if (flow.parent != 0) json.number("parent_id", flow.parent);
}

void write_vlans(JsonWriter& json, const Vlans& vlans) {
    if (vlans.count == 0) return;
    json.open_array("vlan");
    for (const std::uint16_t id : std::span{vlans.ids}.first(vlans.count)) json.number(id);
    json.close_array();
}

void write_endpoints(JsonWriter& json, const Endpoints& ends, const ForwardedClient& client) {
    const auto write_address = [&](JsonWriter::Key key, const Address& address) {
        address == client.instead ? json.text(key, client.spelling) : json.address(key, address);
    };
    write_address("src_ip", ends.source);
    if (ends.has_ports()) json.number("src_port", ends.source_port);
    write_address("dest_ip", ends.destination);
    if (ends.has_ports()) json.number("dest_port", ends.destination_port);
}

void write_ip_protocol(JsonWriter& json, std::uint8_t protocol) {
    json.plain("proto", [&](ByteBuffer& out) {
        const auto name = ip_protocol_name(protocol);
        name ? out.append(*name) : append_decimal(out, protocol);
    });
}

void write_variables(JsonWriter& json, const FlowVariables* of_flow,
                     const FlowVariables* of_packet) {
    if ((of_flow == nullptr || of_flow->empty()) && (of_packet == nullptr || of_packet->empty()))
        return;
    const auto write_prefixed_bits = [&](JsonWriter::Key key, std::string_view prefix) {
        write_kind(json, key, true, of_flow, Kind::flow_bit,
                   [&](const Variable&, std::string_view name) {
                       if (consume(name, prefix)) json.text(name);
                   });
    };
    unless_empty(json, "traffic", false, [&] {
        write_prefixed_bits("id", traffic_id_prefix);
        write_prefixed_bits("label", traffic_label_prefix);
    });
    unless_empty(json, "metadata", false, [&] {
        write_kind(
            json, "flowbits", true, of_flow, Kind::flow_bit,
            [&](const Variable&, std::string_view name) {
                if (!name.starts_with(traffic_id_prefix) && !name.starts_with(traffic_label_prefix))
                    json.text(name);
            });
        write_kind(json, "flowints", false, of_flow, Kind::flow_integer,
                   [&](const Variable& variable, std::string_view name) {
                       json.key(name);
                       json.number(variable.number);
                   });
        write_kind(json, "entropy", false, of_flow, Kind::entropy,
                   [&](const Variable& variable, std::string_view name) {
                       fmt::memory_buffer digits;
                       fmt::format_to(std::back_inserter(digits), "{}",
                                      std::bit_cast<double>(variable.number));
                       json.key(name);
                       json.raw({digits.data(), digits.size()});
                   });
        write_texts(json, "flowvars", of_flow, Kind::flow_text);
        write_texts(json, "pktvars", of_packet, Kind::packet_text);
    });
}

void write_packet_macs(JsonWriter& json, const PacketContext& context, Direction direction) {
    unless_empty(json, "ether", false, [&] {
        if (!context.packet.ethernet.empty()) {
            Cursor in{context.packet.ethernet};
            Bytes destination = in.take(6);
            Bytes source = in.take(6);
            if (direction != context.direction) std::swap(source, destination);
            json.number("ether_type", in.be16());
            json.hex("src_mac", source, ':');
            json.hex("dest_mac", destination, ':');
        } else if (context.flow != nullptr && context.flow->senders_macs &&
                   context.flow->senders_macs->to_server.count > 0) {
            write_mac(json, "src_mac", (*context.flow->senders_macs)[direction].seen[0]);
            write_mac(json, "dest_mac", (*context.flow->senders_macs)[opposite(direction)].seen[0]);
        }
    });
}

void write_flow_macs(JsonWriter& json, const Flow& flow, Direction direction) {
    if (!flow.senders_macs || flow.senders_macs->to_server.count == 0) return;
    json.open("ether");
    write_macs(json, "dest_macs", (*flow.senders_macs)[opposite(direction)]);
    write_macs(json, "src_macs", (*flow.senders_macs)[direction]);
    json.close();
}

// RFC 826 and RFC 903. The decoder has checked that it is about Ethernet and IPv4.
void write_arp(JsonWriter& json, Bytes message) {
    constexpr std::array<Bytes, 4> operations{"request", "reply", "request_reverse",
                                              "reply_reverse"};
    Cursor in{after(message, 6)};
    json.open("arp");
    json.raw(R"("hw_type":"ethernet","proto_type":"ipv4")");
    json.text("opcode", operations[in.be16() - 1U]);
    json.hex("src_mac", in.take(6), ':');
    json.address("src_ip", Address::v4(in.be32()));
    json.hex("dest_mac", in.take(6), ':');
    json.address("dest_ip", Address::v4(in.be32()));
    json.close();
}

void append_stream(ByteBuffer& out, const TcpSession& tcp, Direction direction, std::uint64_t from,
                   std::uint64_t to, std::size_t most_bytes) {
    const TcpStream& stream = tcp.stream(direction);
    to = std::min({to, tcp.parse_limit(direction, false), stream.bytes.end()});
    const auto skip_to = [&](std::uint64_t offset) {
        if (offset <= from) return;
        out.append('[');
        append_decimal(out, offset - from);
        out.append(" bytes missing]");
    };
    stream.for_each_run(std::max(from, stream.bytes.start()), to,
                        [&](std::uint64_t offset, Bytes bytes) {
                            if (out.size() >= most_bytes) return;
                            skip_to(offset);
                            out.append(first(bytes, most_bytes));
                            from = offset + bytes.size();
                        });
    if (!out.empty()) skip_to(to);
    out.truncate(most_bytes - 1);  // as in Suricata, whose buffer ends in a NUL
}

// Version 1 of https://github.com/corelight/community-id-spec, as Suricata applies it.
void write_community_id(JsonWriter& json, const Flow& flow, std::uint16_t seed,
                        ByteBuffer& scratch) {
    Endpoints ends = flow.ends;
    if (ends.protocol == ip_protocol::icmp || ends.protocol == ip_protocol::icmpv6) {
        ends.source_port = flow.icmp.to_server.type;
        ends.destination_port =
            icmp_counterpart(ends.protocol, flow.icmp.to_server.type).value_or(0);
    }
    if (std::tie(ends.destination, ends.destination_port) < std::tie(ends.source, ends.source_port))
        ends = ends.reversed();
    scratch.clear();
    append_big_endian(scratch, seed, 2);
    append_address_bytes(scratch, ends.source);
    append_address_bytes(scratch, ends.destination);
    append_big_endian(scratch, std::uint64_t{ends.protocol} << 8U, 2);
    append_big_endian(scratch, ends.source_port, 2);
    append_big_endian(scratch, ends.destination_port, 2);
    json.plain("community_id", [&](ByteBuffer& out) {
        out.append("1:");
        append_base64(out, sha1(scratch.view()).view());
    });
}

void write_app_protocols(JsonWriter& json, const FlowProtocols& of_flow,
                         const ProtocolList& protocols) {
    if (of_flow.current != ProtocolId::unknown)
        json.text("app_proto", protocols.name_of(of_flow.current));
    const auto if_other = [&](JsonWriter::Key key, ProtocolId id) {
        if (id != ProtocolId::unknown && id != of_flow.current)
            json.text(key, protocols.name_of(id));
    };
    if_other("app_proto_ts", of_flow.recognised.to_server);
    if_other("app_proto_tc", of_flow.recognised.to_client);
    if_other("app_proto_orig", of_flow.original);
    if_other("app_proto_expected", of_flow.expected);
}

void write_flow_totals(JsonWriter& json, const Flow& flow, TimeFormatter& formatter) {
    json.number("pkts_toserver", flow.traffic.to_server.packets);
    json.number("pkts_toclient", flow.traffic.to_client.packets);
    json.number("bytes_toserver", flow.traffic.to_server.bytes);
    json.number("bytes_toclient", flow.traffic.to_client.bytes);
    write_time(json, "start", flow.start, formatter);
}

void write_packet(JsonWriter& json, const Layer& layer, std::size_t most_bytes) {
    json.base64("packet", first(layer.bytes, most_bytes));
    json.open("packet_info");
    json.number("linktype", logged_number(layer.link));
    json.text("linktype_name", name_of(layer.link).empty() ? "n/a" : name_of(layer.link));
    json.close();
}

void write_file(JsonWriter& json, const File& file, const Transaction& transaction) {
    if (!file.name.empty()) json.text("filename", file.name.view());
    const File::Notes& notes = file.notes;
    if (!notes.sids.empty()) {
        json.open_array("sid");
        for (const std::uint32_t sid : notes.sids) json.number(sid);
        json.close_array();
    }
    if (!notes.type.empty()) json.text("magic", notes.type.view());
    json.flag("gaps", file.has_gaps());
    if (file.truncated()) {
        json.text("state", "TRUNCATED");
    } else {
        json.text("state", file.closed() ? "CLOSED" : "UNKNOWN");
    }
    if (const Digests* digests = file.digests()) {
        // The store names a truncated file by its SHA-256 too.
        if (digests->md5 && !file.truncated()) json.hex("md5", digests->md5->view());
        if (digests->sha1 && !file.truncated()) json.hex("sha1", digests->sha1->view());
        if (digests->sha256) json.hex("sha256", digests->sha256->view());
    }
    const bool is_wanted = notes.storage == File::Notes::Storage::wanted;
    json.flag("stored", is_wanted && notes.logged);
    if (is_wanted && notes.logged) json.number("file_id", notes.number);
    if (is_wanted && !notes.logged) json.flag("storing", true);
    json.number("size", file.size());
    if (file.range) {
        json.number("start", file.range->first);
        json.number("end", file.range->second);
    }
    json.number("tx_id", transaction.id);
}

ForwardedClient forwarded_client(const ForwardedFor& options, const Protocol& protocol,
                                 const Transaction& transaction) {
    if (!options.enabled || protocol.request_header == nullptr) return {};
    const Bytes chain = protocol.request_header(transaction, options.header).value_or("");
    Bytes entry = trim(options.take_last ? chain.substr(chain.find_last_of(", ") + 1)
                                         : cut(chain, ',').before);
    // Either kind of address may come with a port.
    if (consume(entry, "[")) entry = cut(entry, ']').before;
    if (std::ranges::count(entry, ':') == 1) entry = cut(entry, ':').before;
    ForwardedClient client{.spelling = entry};
    (options.overwrite ? client.instead : client.besides) = parse_address(entry);
    return client;
}

void write_xff(JsonWriter& json, const ForwardedClient& client) {
    if (client.besides) json.text("xff", client.spelling);
}

}  // namespace hornbill::eve
