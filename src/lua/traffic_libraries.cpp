// suricata.packet, .flow, .file and .rule: views of the scene.
#ifdef HAVE_LUA

#include <array>

#include "base/encoding.h"
#include "lua/libraries.h"

namespace hornbill::lua {
namespace {

const Packet& packet_of(lua_State* state) {
    return present(scene_of(state).context, "failed to get packet").packet;
}

const Flow& flow_of(lua_State* state) {
    return present(scene_of(state).flow, "failed to get flow");
}

const File& file_of(lua_State* state) {
    return present(scene_of(state).file, "error: no file found");
}

const RuleView& rule_of(lua_State* state) {
    const std::optional<RuleView>& rule = scene_of(state).rule;
    return present(rule ? &*rule : nullptr, "internal error: no packet alert or signature");
}

// A library's function that returns the object, if the scene has its part.
template <auto part_of, const auto& kind, const auto& methods>
int get_object(lua_State* state) {
    part_of(state);
    return push_object(state, kind.data(), methods);
}

std::optional<Bytes> unless_empty(Bytes text) {
    return text.empty() ? std::nullopt : std::optional{text};
}

Time packet_time(lua_State* state) { return packet_of(state).time(); }
Time flow_start(lua_State* state) { return flow_of(state).start; }

template <Time (*time_of)(lua_State*), void (TimeFormatter::*append)(ByteBuffer&, Time)>
int time_text(lua_State* state) {
    Machine& machine = Machine::of(state);
    machine.scratch.clear();
    (machine.times.*append)(machine.scratch, time_of(state));
    return results(state, machine.scratch.view());
}

double seconds_of(Time time) { return as_float(epoch_seconds(time)); }
double microseconds_of(Time time) {
    return as_float((time - std::chrono::floor<Seconds>(time)).count());
}

// ICMP's type and code stand in for the ports.
template <typename Icmp>
int tuple_of(lua_State* state, const Endpoints& ends, const Icmp& icmp) {
    if (ends.source.version == 0) return results(state, 0);
    const bool is_icmp = ends.protocol == ip_protocol::icmp || ends.protocol == ip_protocol::icmpv6;
    return results(state, ends.source.version, to_string(ends.source), to_string(ends.destination),
                   ends.protocol, is_icmp ? std::uint16_t{icmp.type} : ends.source_port,
                   is_icmp ? std::uint16_t{icmp.code} : ends.destination_port);
}

template <std::uint16_t Endpoints::* port>
int packet_port(lua_State* state) {
    const Endpoints& ends = packet_of(state).ends;
    if (ends.has_ports()) return results(state, ends.*port);
    return results(state, std::nullopt,
                   fmt::format("{} only available for tcp, udp and sctp",
                               port == &Endpoints::source_port ? "sp" : "dp"));
}

constexpr std::string_view packet_kind = "suricata.packet";
constexpr auto packet_methods = std::to_array<luaL_Reg>({
    {"packet", [](lua_State* s) { return results(s, packet_of(s).layer->bytes); }},
    {"payload", [](lua_State* s) { return results(s, packet_of(s).payload); }},
    {"pcap_cnt", [](lua_State* s) { return results(s, packet_of(s).layer->number); }},
    {"timestamp",
     [](lua_State* s) {
         return results(s, seconds_of(packet_time(s)), microseconds_of(packet_time(s)));
     }},
    {"timestring_legacy", time_text<packet_time, &TimeFormatter::append_month_first>},
    {"timestring_iso8601", time_text<packet_time, &TimeFormatter::append_iso>},
    {"tuple", [](lua_State* s) { return tuple_of(s, packet_of(s).ends, packet_of(s).icmp); }},
    {"sp", packet_port<&Endpoints::source_port>},
    {"dp", packet_port<&Endpoints::destination_port>},
});

int flow_protocols(lua_State* state) {
    const FlowProtocols& of = present(scene_of(state).protocols, "failed to get flow");
    const ProtocolList& list = Machine::of(state).environment.protocols;
    return results(state, list.name_of(of.current), list.name_of(of.recognised.to_server),
                   list.name_of(of.recognised.to_client), list.name_of(of.original),
                   list.name_of(of.expected));
}

int flow_traffic(lua_State* state) {
    const auto& [to_server, to_client] = flow_of(state).traffic;
    return results(state, to_server.packets, to_server.bytes, to_client.packets, to_client.bytes);
}

int flow_times(lua_State* state) {
    const Flow& flow = flow_of(state);
    return results(state, seconds_of(flow.start), seconds_of(flow.last_seen),
                   microseconds_of(flow.start), microseconds_of(flow.last_seen));
}

constexpr std::string_view flow_kind = "suricata.flow";
constexpr auto flow_methods = std::to_array<luaL_Reg>({
    {"id", [](lua_State* s) { return results(s, flow_of(s).id); }},
    {"app_layer_proto", flow_protocols},
    {"has_alerts", [](lua_State* s) { return results(s, scene_of(s).flow_has_alerted); }},
    {"stats", flow_traffic},
    {"timestamps", flow_times},
    {"timestring_legacy", time_text<flow_start, &TimeFormatter::append_month_first>},
    {"timestring_iso8601", time_text<flow_start, &TimeFormatter::append_iso>},
    {"tuple", [](lua_State* s) { return tuple_of(s, flow_of(s).ends, flow_of(s).icmp.to_server); }},
});

template <auto kind>
int file_digest(lua_State* state) {
    const File& file = file_of(state);
    const Digests* digests = file.digests();
    if (digests == nullptr || !(digests->*kind)) return results(state, std::nullopt);
    ByteBuffer& text = Machine::of(state).scratch;
    text.clear();
    append_hex(text, (digests->*kind)->view());
    return results(state, text.view());
}

constexpr std::string_view file_kind = "suricata.file";
constexpr auto file_methods = std::to_array<luaL_Reg>({
    {"file_id", [](lua_State* s) { return results(s, file_of(s).notes.number); }},
    {"tx_id",
     [](lua_State* s) { return results(s, present(scene_of(s).transaction, "error: no tx").id); }},
    {"name", [](lua_State* s) { return results(s, file_of(s).name.view()); }},
    {"size", [](lua_State* s) { return results(s, file_of(s).size()); }},
    {"magic", [](lua_State* s) { return results(s, unless_empty(file_of(s).notes.type.view())); }},
    {"md5", file_digest<&Digests::md5>},
    {"sha1", file_digest<&Digests::sha1>},
    {"sha256", file_digest<&Digests::sha256>},
    {"get_state",
     [](lua_State* s) { return results(s, file_of(s).truncated() ? "TRUNCATED" : "CLOSED"); }},
    {"is_stored",
     [](lua_State* s) {
         return results(s, file_of(s).notes.storage == File::Notes::Storage::wanted);
     }},
});

constexpr std::string_view rule_kind = "suricata.rule";
constexpr auto rule_methods = std::to_array<luaL_Reg>({
    {"action", [](lua_State* s) { return results(s, rule_of(s).action); }},
    {"class_description", [](lua_State* s) { return results(s, rule_of(s).category); }},
    {"msg", [](lua_State* s) { return results(s, rule_of(s).message); }},
    {"gid", [](lua_State* s) { return results(s, rule_of(s).gid); }},
    {"sid", [](lua_State* s) { return results(s, rule_of(s).sid); }},
    {"rev", [](lua_State* s) { return results(s, rule_of(s).rev); }},
    {"priority", [](lua_State* s) { return results(s, rule_of(s).priority); }},
});

constexpr std::array packet_functions{
    luaL_Reg{"get", get_object<packet_of, packet_kind, packet_methods>}};
constexpr std::array flow_functions{luaL_Reg{"get", get_object<flow_of, flow_kind, flow_methods>}};
constexpr std::array file_functions{
    luaL_Reg{"get_file", get_object<file_of, file_kind, file_methods>}};
constexpr std::array rule_functions{
    luaL_Reg{"get_rule", get_object<rule_of, rule_kind, rule_methods>}};

constexpr auto traffic_table = std::to_array<Library>({
    {"packet", packet_functions},
    {"flow", flow_functions},
    {"file", file_functions},
    {"rule", rule_functions},
});

}  // namespace

constinit const std::span<const Library> traffic_libraries = traffic_table;

}  // namespace hornbill::lua

#endif
