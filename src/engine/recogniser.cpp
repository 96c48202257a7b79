#include "engine/recogniser.h"

namespace hornbill {

Recogniser::Recogniser(const ProtocolList& protocol_list, const Demand& demand,
                       Variables& variables)
    : protocols{protocol_list} {
    for (const ProtocolList::Entry& entry : protocols) {
        const auto probe_for = [&](std::string_view transport) {
            const Setting common = entry.section["detection-ports"];
            const Setting ports =
                common.present() ? common : entry.section[transport]["detection-ports"];
            const std::string_view usual_ports =
                transport == "udp" && !entry.protocol->udp_ports.empty() ? entry.protocol->udp_ports
                                                                         : entry.protocol->ports;
            const auto read = [&](const Setting& list, std::string_view fallback) {
                return list.texts().empty() && fallback.empty() ? NumberSet{}
                                                                : variables.ports(list, fallback);
            };
            return Probe{&entry,
                         read(ports[ports["toserver"].present() ? "toserver" : "dp"],
                              ports.present() ? "" : usual_ports),
                         read(ports[ports["toclient"].present() ? "toclient" : "sp"], "")};
        };
        const bool is_probed = entry.protocol->recognise != nullptr;
        if (entry.over_tcp && is_probed) tcp_probes_.push_back(probe_for("tcp"));
        if (entry.over_udp && is_probed) udp_probes_.push_back(probe_for("udp"));
    }
    serve(demand);
}

void Recogniser::serve(const Demand& demand) {
    auto found = std::ranges::find(workshops_, demand, &Workshop::demand);
    if (found == workshops_.end()) {
        found = workshops_.insert(found, {demand});
        for (const ProtocolList::Entry& entry : protocols)
            found->factories.push_back(entry.enabled() && entry.parsed &&
                                               entry.protocol->configure != nullptr
                                           ? entry.protocol->configure(entry.section, found->demand)
                                           : nullptr);
    }
    workshop_ = &*found;
}

Recogniser::Answer Recogniser::ask(const Probe& probe, const Clues& clues) {
    const bool on_port = probe.server_ports.contains(clues.server_port);
    const bool ports_reversed = !on_port && probe.server_ports.contains(clues.client_port);
    const bool likely = probe.entry->id == clues.expected || on_port ||
                        probe.client_ports.contains(clues.client_port) ||
                        (clues.roles_unsure && ports_reversed);
    const Recognition recognition =
        probe.entry->protocol->recognise({clues.bytes, clues.direction, clues.transport, likely,
                                          clues.roles_unsure, ports_reversed});
    return {recognition, probe.entry->id};
}

Recogniser::Answer Recogniser::recognise(const Clues& clues) const {
    Answer best;
    for (const Probe& probe : clues.transport == Transport::tcp ? tcp_probes_ : udp_probes_) {
        const Answer answer = ask(probe, clues);
        if (answer.recognition >= Recognition::yes) {
            if (best.recognition < Recognition::yes || answer.protocol == clues.expected)
                best = answer;
        } else if (answer.recognition > best.recognition) {
            best.recognition = answer.recognition;
        }
    }
    return best;
}

Owned<Parser> Recogniser::make_parser(ProtocolId protocol, Memory& memory,
                                      const Connection& connection) const {
    const ParserFactory& factory = workshop_.load()->factories[index_of(protocol)];
    return factory ? factory(memory, connection) : nullptr;
}

}  // namespace hornbill
