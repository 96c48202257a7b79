#include "worker/recogniser.h"

namespace hornbill {

Recogniser::Recogniser(const ProtocolList& protocol_list, const Demand& demand,
                       Variables& variables)
    : protocols{protocol_list} {
    for (const ProtocolList::Entry& entry : protocols) {
        const auto add_to = [&](Probes& probes, std::string_view transport) {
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
            probes.entries.push_back(&entry);
            const DetectionPorts given = port_rows.read(ports);
            probes.server_ports.add(read(given.of_server, ports.present() ? "" : usual_ports),
                                    entry.id);
            probes.client_ports.add(read(given.of_client, ""), entry.id);
        };
        const bool is_probed = entry.protocol->recognise != nullptr;
        if (entry.over_tcp && is_probed) add_to(tcp_probes_, "tcp");
        if (entry.over_udp && is_probed) add_to(udp_probes_, "udp");
        if (entry.over_tcp && entry.parsed && entry.protocol->foresee != nullptr) {
            Announcer& announcer = announcers_.emplace_back(Announcer{entry.protocol->foresee});
            for (std::size_t port = 0; port < announcer.ports.size(); ++port)
                announcer.ports[port] =
                    tcp_probes_.server_ports[static_cast<std::uint16_t>(port)].contains(entry.id);
        }
    }
    serve(demand);
}

void Recogniser::serve(const Demand& demand) {
    auto found = std::ranges::find(all_factories_, demand, &ParserFactories::demand);
    if (found == all_factories_.end()) {
        found = all_factories_.insert(found, {demand});
        for (const ProtocolList::Entry& entry : protocols)
            found->factories.push_back(entry.enabled() && entry.parsed &&
                                               entry.protocol->configure != nullptr
                                           ? entry.protocol->configure(entry.section, found->demand)
                                           : nullptr);
    }
    factories_ = &*found;
}

void Recogniser::PortMap::add(const NumberSet& ports, ProtocolId protocol) {
    for (const std::uint64_t edge : ports.edges()) {
        const auto later = std::ranges::upper_bound(steps_, edge, {}, &Step::from);
        if (std::prev(later)->from != edge)
            steps_.insert(later, {edge, std::prev(later)->protocols});
    }
    for (Step& step : steps_)
        if (ports.contains(step.from)) step.protocols = step.protocols | ProtocolSet{protocol};
}

Recogniser::Answer Recogniser::recognise(const Clues& clues) const {
    Answer best;
    const Probes& probes = clues.transport == Transport::tcp ? tcp_probes_ : udp_probes_;
    const ProtocolSet on_port = probes.server_ports[clues.server_port];
    const ProtocolSet on_other_port = probes.server_ports[clues.client_port];
    const ProtocolSet likely = on_port | probes.client_ports[clues.client_port] |
                               ProtocolSet{clues.expected} |
                               (clues.roles_unsure ? on_other_port : ProtocolSet{});
    for (const ProtocolList::Entry* entry : probes.entries) {
        const ProtocolId id = entry->id;
        const Answer answer{
            entry->protocol->recognise({clues.bytes, clues.direction, clues.transport,
                                        likely.contains(id), clues.roles_unsure,
                                        on_other_port.contains(id) && !on_port.contains(id)}),
            id};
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
    const ParserFactory& factory = factories_.load()->factories[index_of(protocol)];
    return factory ? factory(memory, connection) : nullptr;
}

}  // namespace hornbill
