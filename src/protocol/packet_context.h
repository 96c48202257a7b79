#pragma once

#include "decode/packet.h"
#include "flow/flow.h"
#include "protocol/flow_variables.h"
#include "protocol/protocol_list.h"
#include "stream/tcp_session.h"

namespace hornbill {

// What can go wrong in recognising a flow's protocol, as anomaly records spell it.
inline constexpr auto recognition_event_names = std::to_array<std::string_view>({
    "APPLAYER_DETECT_PROTOCOL_ONLY_ONE_DIRECTION",
    "APPLAYER_MISMATCH_PROTOCOL_BOTH_DIRECTIONS",
    "APPLAYER_NO_TLS_AFTER_STARTTLS",
    "APPLAYER_PROTO_DETECTION_SKIPPED",
    "APPLAYER_UNEXPECTED_PROTOCOL",
    "APPLAYER_WRONG_DIRECTION_FIRST_DATA",
});

using RecognitionEvents = NamedSet<recognition_event_names>;

struct FlowProtocols {
    ProtocolId current = ProtocolId::unknown;
    PerDirection<ProtocolId> recognised{ProtocolId::unknown, ProtocolId::unknown};
    // After a change of protocol: the earlier one, and the one that it announced.
    ProtocolId original = ProtocolId::unknown;
    ProtocolId expected = ProtocolId::unknown;
};

// A packet with all that is known around it: what rules are matched against and outputs describe.
struct PacketContext {
    PacketContext(const Packet& of, const RawChunks& chunks) : packet{of}, stream{chunks} {}

    ProtocolId protocol() const {
        return protocols != nullptr ? protocols->current : ProtocolId::unknown;
    }

    // Whether no more of this direction's stream will come.
    bool ends_stream() const {
        return packet.is_pseudo() || tcp->tracker.state() == TcpState::closed;
    }
    // How far the frames of this direction's stream can be seen.
    std::uint64_t frames_edge() const {
        return std::min(tcp->parse_limit(direction, ends_stream()),
                        tcp->stream(direction).bytes.end());
    }

    const Packet& packet;
    const RawChunks& stream;
    // Null for a packet without a flow, as are the next two.
    Flow* flow = nullptr;
    FlowVariables* variables = nullptr;
    const FlowProtocols* protocols = nullptr;
    const TcpSession* tcp = nullptr;
    Conversation* conversation = nullptr;  // if a parser has seen the flow

    std::optional<std::uint64_t> stream_offset;  // of the payload, if it has joined the stream
    std::optional<TcpState> earlier_state;       // if the tracker has seen the packet
    StreamEvents stream_events;
    RecognitionEvents recognition_events;
    Verdict verdict;
    Direction direction = Direction::to_server;
    bool established = false;
    bool first_in_direction = false;
    bool transactions_due = false;  // they may have changed since this direction last saw them
    bool protocol_just_decided = false;
    bool payload_hidden = false;   // it is encrypted
    bool is_decrypted = false;     // its payload, stream and protocol are those inside the flow's
    std::uint16_t plain_port = 0;  // then the server's in the clear, if that is known
};

}  // namespace hornbill
