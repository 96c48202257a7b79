#pragma once

#include "app/http/codec.h"
#include "app/http2/events.h"
#include "app/http2/field_list.h"
#include "app/http2/frame.h"
#include "protocol/transaction.h"

namespace hornbill::http2 {

// As in Suricata, a stream has one progress for both directions.
inline constexpr auto request_stages = std::to_array<std::string_view>(
    {"request_started", "open", "reserved", "client_data", "client_done", "server_data",
     "server_done", "request_complete"});
inline constexpr auto response_stages = std::to_array<std::string_view>(
    {"response_started", "open", "reserved", "client_data", "client_done", "server_data",
     "server_done", "response_complete"});

namespace stage {
inline constexpr Progress idle = 0, open = 1, reserved = 2, client_data = 3, client_done = 4,
                          server_data = 5, server_done = 6, closed = 7;
}

// A number that a frame has carried.
struct Signal {
    enum class Kind : std::uint8_t { setting, goaway, reset, weight, window };

    Kind kind;
    std::uint16_t setting;
    std::uint32_t value;
};

// What one end has sent on a stream.
struct Side {
    explicit Side(Memory& memory) : fields{memory}, signals{&memory}, undecoded{memory} {}

    FieldList fields;
    PoolVector<Signal> signals;
    IndexSet<256> frame_types;
    std::size_t frames = 0;
    bool has_fields = false;  // even if none could be read

    File* file = nullptr;        // the body
    bool may_lack_data = false;  // a gap came between the fields and its start
    std::optional<http::Coding> coding;
    Owned<http::Codec> codec;
    ByteBuffer undecoded;  // a first byte, which does not yet tell the format

    std::optional<ByteBuffer> dns_bytes;  // of a body that is to be read as DNS
    Owned<Transaction> dns_message;
};

// A stream, or one frame that concerns the whole connection.
struct Stream final : Transaction {
    Stream(Memory& memory, std::uint32_t stream_number)
        : Transaction{memory}, sides{Side{memory}, Side{memory}}, number{stream_number} {
        reach(number == 0 ? stage::closed : stage::open);
    }

    static const Stream& of(const Transaction& transaction) {
        return static_cast<const Stream&>(transaction);
    }

    const Transaction* carried(Direction direction) const override {
        return sides[direction].dns_message.get();
    }

    Memory& memory() const { return *files.get_allocator().resource(); }
    void raise(Event event) { Transaction::raise(event); }
    void raise(const Events& raised) {
        raised.for_each([&](std::size_t event) { events.insert(event); });
    }

    void reach(Progress reached) {
        state = std::max(state, reached);
        for (const Direction direction : both_directions) advance(direction, state);
    }
    // Once the response's body is under way, its end is the stream's.
    void end(Direction direction) {
        if (direction == Direction::to_client) {
            reach(state == stage::client_done || state == stage::server_data ? stage::closed
                                                                             : stage::server_done);
        } else {
            reach(state == stage::server_done ? stage::closed : stage::client_done);
        }
    }

    PerDirection<Side> sides;
    std::uint32_t number;
    Progress state = stage::idle;
};

}  // namespace hornbill::http2
