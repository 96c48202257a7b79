// Parts that several kinds of EVE record have.
#pragma once

#include <optional>
#include <string>

#include "codec/json.h"
#include "protocol/packet_context.h"
#include "protocol/protocol_list.h"

namespace hornbill::eve {

// Where a proxy has noted the real client's address.
struct ForwardedFor {
    bool enabled = false;
    std::string header{};
    bool take_last = false;  // behind a reverse proxy
    bool overwrite = false;  // the record's own address, where `false` adds a field
};

// The client that a proxy names. At most one of the two is set.
struct ForwardedClient {
    std::optional<Address> instead, besides;
    Bytes spelling;  // as it was sent
};

void write_time(JsonWriter& json, JsonWriter::Key key, Time time, TimeFormatter& formatter);
void write_flow_ids(JsonWriter& json, const Flow& flow);
void write_vlans(JsonWriter& json, const Vlans& vlans);
// From `src_ip` to `dest_port`.
void write_endpoints(JsonWriter& json, const Endpoints& ends, const ForwardedClient& client = {});
void write_ip_protocol(JsonWriter& json, std::uint8_t protocol);

// `traffic` and `metadata`, if rules have noted anything.
void write_variables(JsonWriter& json, const FlowVariables* of_flow,
                     const FlowVariables* of_packet);
// As the sender in `direction` would address the packet.
void write_packet_macs(JsonWriter& json, const PacketContext& context, Direction direction);
void write_flow_macs(JsonWriter& json, const Flow& flow, Direction direction);
void write_arp(JsonWriter& json, Bytes message);
void write_community_id(JsonWriter& json, const Flow& flow, std::uint16_t seed,
                        ByteBuffer& scratch);

void write_app_protocols(JsonWriter& json, const FlowProtocols& of_flow,
                         const ProtocolList& protocols);
// The members of `flow` up to `start`.
void write_flow_totals(JsonWriter& json, const Flow& flow, TimeFormatter& formatter);
// `packet` and `packet_info`.
void write_packet(JsonWriter& json, const Layer& layer, std::size_t most_bytes = SIZE_MAX);
// What is kept of a stream between two offsets, as far as it can be read, with its gaps marked.
void append_stream(ByteBuffer& out, const TcpSession& tcp, Direction direction, std::uint64_t from,
                   std::uint64_t to, std::size_t most_bytes);
// The members of `fileinfo`.
void write_file(JsonWriter& json, const File& file, const Transaction& transaction);

ForwardedClient forwarded_client(const ForwardedFor& options, const Protocol& protocol,
                                 const Transaction& transaction);
void write_xff(JsonWriter& json, const ForwardedClient& client);

}  // namespace hornbill::eve
