// A TLS connection's one transaction.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "app/tls/certificate.h"
#include "app/tls/fingerprint.h"
#include "app/tls/hello.h"
#include "base/time.h"
#include "protocol/keyword.h"

namespace hornbill::tls {

inline constexpr auto client_stages = std::to_array<std::string_view>({
    "client_in_progress",
    "client_hello_done",
    "client_cert_done",
    "client_handshake_done",
    "client_finished",
});
inline constexpr auto server_stages = std::to_array<std::string_view>({
    "server_in_progress",
    "server_hello",
    "server_cert_done",
    "server_hello_done",
    "server_handshake_done",
    "server_finished",
});

inline constexpr Readiness from_the_start{0, 0};
inline constexpr Readiness hello_seen{1, 1};
inline constexpr Readiness certificates_seen{2, 2};
inline constexpr Progress after_server_hello_done = 3;
inline constexpr Readiness handshake_done{3, 4};
inline constexpr Readiness session_over{4, 5};

// What `ssl_state` tests.
enum class State : std::uint8_t { other, client_hello, server_hello, client_keyx, server_keyx };

// What one end has sent.
struct Peer {
    explicit Peer(Memory& memory) : hello{memory}, ja3{memory}, chain{memory} {}

    Version version = Version::unknown;  // of its hello, or until then of its records
    bool said_hello = false;
    Hello hello;  // the first whole one
    Ja3 ja3;
    std::optional<Certificate> certificate;  // the first of the chain
    ByteList chain;
    bool chain_is_cut = false;  // at our limit, which may leave no certificate
};

struct Session final : Transaction {
    Session(Memory& memory, std::string_view previous)
        : Transaction{memory}, peers{Peer{memory}, Peer{memory}}, previous_protocol{previous} {}

    const Peer& client() const { return peers.to_server; }
    const Peer& server() const { return peers.to_client; }

    void reach(Direction direction, Readiness stage) { advance(direction, stage[direction]); }
    void reach(Readiness stage) {
        for (const Direction direction : both_directions) reach(direction, stage);
    }
    bool has_reached(Readiness stage) const {
        return progress.to_server >= stage.to_server && progress.to_client >= stage.to_client;
    }
    bool is_resumed() const {
        return may_be_resumed && server().said_hello && !server().certificate &&
               !server().chain_is_cut && !hides_certificates;
    }
    // A handshake that has come to nothing is not logged.
    bool is_worth_logging(bool if_resumed) const {
        return server().certificate || server().chain_is_cut || hides_certificates ||
               (may_be_resumed && if_resumed);
    }
    Version version() const {
        return server().version != Version::unknown ? server().version : client().version;
    }
    void report(Event event) { raise(event); }

    PerDirection<Peer> peers;  // by the direction in which each sends
    State state = State::other;
    // The client has offered a ticket, or the server has accepted its session id.
    bool may_be_resumed = false;
    // TLS 1.3, which sends them encrypted.
    bool hides_certificates = false;
    std::string_view previous_protocol;  // the one that started TLS, if any
    Time now;
};

inline const Session& as_session(const Transaction& transaction) {
    return static_cast<const Session&>(transaction);
}

}  // namespace hornbill::tls
