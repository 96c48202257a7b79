#include "output/records/eve_output.h"

#include "rules/requirements.h"

namespace hornbill {
namespace {

constexpr auto eve_rows = table_of<EveOptions>({
    {"metadata", as::flag<&EveOptions::metadata>, "yes", "Add the bits and variables of rules"},
    {"ethernet", as::flag<&EveOptions::ethernet>, "no", "Add MAC addresses"},
    {"pcap-file", as::flag<&EveOptions::file_name>, "no", "Add the name of the capture"},
    {"suricata-version", as::flag<&EveOptions::version>, "no", "Add the version that is followed"},
    {"community-id", as::flag<&EveOptions::community_id>, "no", "Add the flow's Community ID"},
    {"community-id-seed", as::count<&EveOptions::community_id_seed>, "0", "Its seed"},
    {"xff", as::section<xff_rows>, "", "Clients behind a proxy"},
    {"threaded", as::flag<&EveOptions::threaded>, "no", "Name the file as a thread's: eve.1.json"},
    {"json", as::no_effect, "", "Records have one form, as in Suricata 8"},
    {"sensor-name", as::unsupported(), "", "Set it at the top level"},
    {"sensor-id", as::unsupported(), "", "Set it at the top level"},
});

void add_eve_log(const Setting& entry, OutputSettings& all) {
    EveOptions eve = eve_rows.read(entry);
    eve.log = all.add_log(read_destination(entry, all.directory, "eve.json", eve.threaded));
    eve.forwarded_for = xff_rows.read(entry["xff"]);
    all.logs_ethernet |= eve.ethernet;
    add_eve_types(entry["types"], eve, all);
}

}  // namespace

constinit const OutputType eve_log{
    .settings = eve_rows, .configure = add_eve_log, .has_log = true, .repeats = true};

std::vector<Describer> describers_for(const ProtocolList& protocols, const Setting& alert_options) {
    std::vector<Describer> describers;
    for (const ProtocolList::Entry& entry : protocols)
        describers.push_back(entry.protocol->make_describer != nullptr
                                 ? entry.protocol->make_describer(alert_options)
                                 : nullptr);
    return describers;
}

Endpoints EveOutput::endpoints_of(const PacketContext& context, const Heading& heading) {
    Endpoints ends = heading.direction == context.direction ? context.packet.ends
                                                            : context.packet.ends.reversed();
    if (heading.client.instead)
        (heading.direction == Direction::to_server ? ends.source : ends.destination) =
            *heading.client.instead;
    return ends;
}

JsonWriter EveOutput::begin(ByteBuffer& out, const PacketContext& context, const Heading& heading) {
    const Packet& packet = context.packet;
    JsonWriter json{out};
    json.open();
    eve::write_time(json, "timestamp", packet.time(), common_.times);
    if (context.flow != nullptr) eve::write_flow_ids(json, *context.flow);
    if (common_.settings.sensor_id) json.number("sensor_id", *common_.settings.sensor_id);
    write_interface(json);
    if (!packet.is_pseudo() && !common_.is_live) json.number("pcap_cnt", packet.layer->number);
    json.plain("event_type", [&](ByteBuffer& text) { text.append(heading.type); });
    eve::write_vlans(json, packet.vlans);
    if (packet.ip_version() != 0) {
        eve::write_endpoints(json, endpoints_of(context, heading), heading.client);
        eve::write_ip_protocol(json, packet.ends.protocol);
        json.number("ip_v", packet.ip_version());
    }
    if (packet.is_icmp()) {
        json.number("icmp_type", packet.icmp.type);
        json.number("icmp_code", packet.icmp.code);
    }
    json.plain("pkt_src", [&](ByteBuffer& text) { text.append(name_of(packet.layer->origin)); });
    if (context.is_decrypted) json.flag("decrypted", true);
    if (eve_.version) json.text("suricata_version", suricata_version);
    if (eve_.metadata) eve::write_variables(json, context.variables, common_.packet_variables);
    if (eve_.ethernet) eve::write_packet_macs(json, context, heading.direction);
    if (eve_.community_id && context.flow != nullptr)
        eve::write_community_id(json, *context.flow, eve_.community_id_seed, common_.scratch);
    if (heading.transaction != nullptr) json.number("tx_id", heading.transaction->id);
    return json;
}

void EveOutput::end(JsonWriter& json) const {
    if (const std::string& host = common_.settings.host_in(eve_.log); !host.empty())
        json.text("host", host);
    if (eve_.file_name && !common_.is_live) json.text("pcap_filename", common_.source_name);
    json.close_line();
}

void EveOutput::write_interface(JsonWriter& json) const {
    if (common_.is_live && !common_.source_name.empty()) json.text("in_iface", common_.source_name);
}

}  // namespace hornbill
