#pragma once

#include <array>
#include <string_view>

#include "protocol/transaction.h"

namespace hornbill::ssh {

inline constexpr auto event_names = std::to_array<std::string_view>(
    {"invalid_banner", "long_banner", "invalid_record", "long_kex_record"});
using Event = Named<event_names>;

inline constexpr auto frame_names =
    std::to_array<std::string_view>({"record.hdr", "record.data", "record.pdu"});
using FrameType = Named<frame_names>;

inline constexpr auto client_stages = std::to_array<std::string_view>(
    {"request_in_progress", "request_banner_wait_eol", "request_banner_done", "request_finished"});
inline constexpr auto server_stages =
    std::to_array<std::string_view>({"response_in_progress", "response_banner_wait_eol",
                                     "response_banner_done", "response_finished"});
inline constexpr Progress banner_done = 2;
inline constexpr Progress finished = 3;  // in both directions at once

// With its line end, a banner has at most 255 bytes (RFC 4253, section 4.2).
inline constexpr std::size_t banner_limit = 256;

struct Peer {
    enum class Phase : std::uint8_t { banner, rest_of_long_banner, key_exchange, encrypted };

    explicit Peer(Memory& memory)
        : protocol_version{memory}, software{memory}, hassh{memory}, hassh_string{memory} {}

    Phase phase = Phase::banner;
    ByteBuffer protocol_version, software;
    ByteBuffer hassh, hassh_string;
};

// A connection's only transaction.
struct Session final : Transaction {
    Session(Memory& memory, bool with_hassh)
        : Transaction{memory}, peers{Peer{memory}, Peer{memory}}, wants_hassh{with_hassh} {}

    bool both_are_in(Peer::Phase phase) const {
        return peers.to_server.phase == phase && peers.to_client.phase == phase;
    }

    PerDirection<Peer> peers;  // by the direction in which each sends
    bool wants_hassh;
};

inline const Session& as_session(const Transaction& transaction) {
    return static_cast<const Session&>(transaction);
}

}  // namespace hornbill::ssh
