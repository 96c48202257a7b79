#pragma once

#include "protocol/protocol.h"

namespace hornbill::ldap {

Recognition recognise(const Sample& sample);
struct Options {
    std::size_t most_exchanges, most_responses;
    bool lists_attribute_types;
};

inline constexpr auto setting_rows = table_of<Options>({
    {"max-tx", as::count<&Options::most_exchanges>, "256", "Open transactions in a flow"},
    {"max-responses", as::count<&Options::most_responses>, "1024",
     "Responses kept for one request"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.ldap.max_tx", "LDAP flows had too many open requests, which were given up",
              "raise app-layer.protocols.ldap.max-tx"),
    limit_row("unseen.ldap.message_length", "LDAP flows had a message of over 16 MiB",
              "only raw payload rules see it"),
    limit_row("unseen.ldap.responses",
              "LDAP flows had too many responses to one request, or over 16 MiB of them",
              "raise app-layer.protocols.ldap.max-responses"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ldap
