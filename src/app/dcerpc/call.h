#pragma once

#include <algorithm>

#include "app/dcerpc/bindings.h"

namespace hornbill::dcerpc {

// What the client sent and what the server answered, over any transport.
struct Call {
    struct Part {
        // Returns whether all of it fits.
        bool add_fragment(Bytes bytes, std::size_t largest_stub) {
            ++fragments;
            const std::size_t room = largest_stub - std::min(largest_stub, stub.size());
            stub.append(first(bytes, room));
            return bytes.size() <= room;
        }

        ByteBuffer stub;
        std::optional<Type> type{};  // none until it is seen
        std::uint32_t fragments = 0;
    };

    Call(Memory& memory, const Bindings& of_connection, std::uint32_t call_id)
        : parts{{ByteBuffer{memory}}, {ByteBuffer{memory}}},
          bindings{&of_connection},
          id{call_id} {}

    bool is_request() const { return parts.to_server.type == Type::request; }

    PerDirection<Part> parts;
    // The parser's, because a request may be sent before its bind is answered.
    const Bindings* bindings;
    // Over UDP there is no bind: each request names its interface.
    std::optional<Binding> own_binding;
    std::uint32_t id;
    std::uint16_t context = 0, opnum = 0;
    // Over SMB, `dcerpc.iface` matches any accepted interface, whichever the request names.
    bool matches_any_context = false;
};

}  // namespace hornbill::dcerpc
