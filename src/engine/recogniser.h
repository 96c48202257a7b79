#pragma once

#include <vector>

#include "config/variables.h"
#include "inspect/protocol_list.h"

namespace hornbill {

// Tells which protocol a flow speaks, and makes its parser. All workers share it.
class Recogniser {
public:
    struct Clues {
        Bytes bytes;
        Direction direction;
        Transport transport;
        std::uint16_t client_port, server_port;
        bool roles_unsure;    // the capture may have begun with the server's packet
        ProtocolId expected;  // announced, or seen in the other direction
    };
    struct Answer {
        Recognition recognition = Recognition::no;
        ProtocolId protocol = ProtocolId::failed;
    };

    Recogniser(const ProtocolList& protocol_list, const Demand& demand, Variables& variables);

    Answer recognise(const Clues& clues) const;
    // Null for a protocol that is `detection-only`.
    Owned<Parser> make_parser(ProtocolId protocol, Memory& memory,
                              const Connection& connection) const;

    FrameTypes wanted_frames(ProtocolId protocol) const { return frames_[index_of(protocol)]; }

    const ProtocolList& protocols;

private:
    struct Probe {
        const ProtocolList::Entry* entry;
        NumberSet server_ports, client_ports;
    };

    static Answer ask(const Probe& probe, const Clues& clues);

    std::vector<Probe> tcp_probes_, udp_probes_;
    decltype(Demand::frames) frames_;
    std::vector<ParserFactory> factories_;  // by protocol
};

}  // namespace hornbill
