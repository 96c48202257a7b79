#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "app/common/message.h"
#include "base/cursor.h"

namespace hornbill::pgsql {

inline constexpr auto event_names = std::to_array<std::string_view>(
    {"invalid_length", "malformed_request", "malformed_response", "too_many_transactions"});
using Event = Named<event_names>;

// Text that a NUL or the end of the bytes ends.
inline Bytes read_string(Cursor& in) {
    const Bytes text = in.take(std::min(in.rest().find('\0'), in.remaining()));
    if (!in.empty()) in.skip(1);
    return text;
}

// Rows, or the messages of a COPY.
struct Tally {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
};

struct Request {
    enum class Kind : std::uint8_t {
        none,
        ssl,
        startup,
        cancel,
        password,
        sasl_start,
        sasl_reply,
        query,
        copy_done,
        copy_fail,
        terminate,
    };

    Kind kind = Kind::none;
    ByteBuffer body;  // what follows the length
    std::optional<Tally> copied{};
};

// What the server has said. Of each thing that it repeats, the latest is kept.
struct Response {
    struct Text {
        std::string_view name;  // as in EVE; from a fixed set, which bounds their number
        ByteBuffer value;
    };
    struct BackendKey {
        std::uint32_t process, secret;
    };

    explicit Response(Memory& memory) : texts{&memory}, parameters{memory} {}

    void set_text(std::string_view name, Bytes value) {
        if (const auto found = std::ranges::find(texts, name, &Text::name); found != texts.end()) {
            found->value.assign(value);
        } else {
            texts.push_back({name, ByteBuffer{parameters.memory(), value}});
        }
    }

    bool seen = false;
    std::optional<bool> accepts_ssl;
    PoolVector<Text> texts;
    ByteBuffer parameters;  // names and values, each with a NUL
    std::optional<BackendKey> backend_key;
    std::optional<std::uint16_t> field_count, copy_in_columns, copy_out_columns;
    std::optional<Tally> rows, copied;
};

// A request, and all that the server says until it waits for the next.
struct Exchange final : Transaction {
    explicit Exchange(Memory& memory)
        : Transaction{memory}, request{.body = ByteBuffer{memory}}, response{memory} {}

    void complete() {
        for (const Direction direction : both_directions) advance(direction, message_complete);
    }

    std::optional<Bytes> query() const {
        Cursor in{request.body.view()};
        return request.kind == Request::Kind::query ? std::optional{read_string(in)} : std::nullopt;
    }

    Request request;
    Response response;
    Tally running;  // until the end of the statement or the copy
};

}  // namespace hornbill::pgsql
