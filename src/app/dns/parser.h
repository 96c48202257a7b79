#pragma once

#include "protocol/protocol.h"

namespace hornbill::dns {

struct ParserOptions {
    // mDNS, whose hosts send both requests and responses (RFC 6762, section 6).
    bool multicast = false;
    bool lists_host_names = false;
};

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.dns.name_length", "DNS flows had a name of over 1,025 bytes or 255 labels",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory make_parser_factory(ParserOptions options);

// For a protocol that carries DNS: a message that belongs to no conversation. Null if it is faulty.
Owned<Transaction> read_carried_message(Memory& memory, ParserOptions options, Direction direction,
                                        Bytes wire);

// Which way the message that a sample starts with should travel, if it is one.
std::optional<Direction> sense_direction(Bytes bytes, Transport transport);

}  // namespace hornbill::dns
