#pragma once

#include "app/http/events.h"
#include "app/http/head.h"
#include "app/http/limits.h"
#include "app/http/settings.h"
#include "app/http/syntax.h"
#include "protocol/transaction.h"

namespace hornbill::http {

// The part of a message that is being read.
namespace stage {
inline constexpr Progress line = 1, headers = 2, body = 3, trailer = 4, complete = 5;
}

struct Message {
    explicit Message(Memory& memory) : head{memory} {}

    Head head;
    Extent line, version;
    Version::Number version_number = Version::Number::invalid;
    std::uint64_t body_size = 0;   // as sent: compressed, and with the framing of chunks
    std::uint64_t body_taken = 0;  // by `http-body-data`, of the decoded bytes
    bool is_past_limit = false;    // the body goes on only for the sake of its files
};

struct Request : Message {
    using Message::Message;

    Extent method, raw_uri;
    Extent uri, path, uri_host, host;  // normalised
    std::optional<std::uint16_t> port;
    Method kind = Method::unknown;
    bool is_simple = false;  // HTTP/0.9: there is only a line, and the response is only a body
};

struct Response : Message {
    using Message::Message;

    Extent status, reason;
    std::uint16_t status_number = 0;  // 0 if it is not valid
};

// A request and its response.
struct Exchange final : Transaction {
    Exchange(Memory& memory, const Settings& server_settings)
        : Transaction{memory},
          settings{server_settings},
          request{memory},
          response{memory},
          request_body{memory, Direction::to_server, server_settings.request_body} {}

    static const Exchange& of(const Transaction& transaction) {
        return static_cast<const Exchange&>(transaction);
    }

    Body* body(Direction direction) override {
        return direction == Direction::to_server ? &request_body : nullptr;
    }

    Message& message(Direction direction) {
        return direction == Direction::to_server ? static_cast<Message&>(request) : response;
    }
    const Message& message(Direction direction) const {
        return direction == Direction::to_server ? static_cast<const Message&>(request) : response;
    }

    void raise(Event event) { Transaction::raise(event); }
    // For an event that Suricata 8 has a stock rule for but never raises. Anomaly records stay the
    // same as its own unless rules ask for events.
    void raise_for_rules(Event event) {
        if (settings.rules_test_events) raise(event);
    }

    const Settings& settings;
    Request request;
    Response response;
    Body request_body;
};

}  // namespace hornbill::http
