#pragma once

#include <atomic>
#include <bitset>
#include <list>
#include <vector>

#include "config/variables.h"
#include "protocol/protocol_list.h"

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

    // Parsers are made for this demand from now on. One thread may call it while workers run.
    void serve(const Demand& demand);

    Answer recognise(const Clues& clues) const;
    // As `Protocol::foresee`, for a TCP segment between these two ports.
    std::int32_t foresee(Bytes segment, std::uint16_t port, std::uint16_t other_port) const {
        for (const Announcer& each : announcers_)
            if (const std::int32_t found =
                    each.foresee(segment, each.ports[port] || each.ports[other_port]);
                found != Protocol::no_port)
                return found;
        return Protocol::no_port;
    }
    // Null for a protocol that is `detection-only`.
    Owned<Parser> make_parser(ProtocolId protocol, Memory& memory,
                              const Connection& connection) const;

    FrameTypes wanted_frames(ProtocolId protocol) const {
        return factories_.load()->demand.frames[index_of(protocol)];
    }
    // Whether its streams have no depth, since it carries or announces files that must be whole.
    bool is_followed(ProtocolId protocol) const {
        const Protocol& of = protocols[protocol];
        return factories_.load()->demand.files.whole &&
               (of.files_ready.to_server != never || of.files_ready.to_client != never ||
                of.foresee != nullptr);
    }

    const ProtocolList& protocols;

private:
    // For each port, the protocols that are detected on it.
    class PortMap {
    public:
        void add(const NumberSet& ports, ProtocolId protocol);
        ProtocolSet operator[](std::uint16_t port) const {
            return std::prev(std::ranges::upper_bound(steps_, port, {}, &Step::from))->protocols;
        }

    private:
        struct Step {
            std::uint64_t from;
            ProtocolSet protocols;
        };

        std::vector<Step> steps_{{0, {}}};
    };
    struct Probes {
        std::vector<const ProtocolList::Entry*> entries;
        PortMap server_ports, client_ports;
    };

    struct Announcer {
        decltype(Protocol::foresee) foresee;
        std::bitset<UINT16_MAX + 1> ports{};
    };

    struct ParserFactories {
        Demand demand;
        std::vector<ParserFactory> factories{};  // by protocol
    };

    Probes tcp_probes_, udp_probes_;
    std::vector<Announcer> announcers_;
    std::list<ParserFactories> all_factories_;  // all are kept, because their parsers may still run
    std::atomic<const ParserFactories*> factories_;
};

}  // namespace hornbill
