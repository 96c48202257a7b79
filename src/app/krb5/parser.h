#pragma once

#include "protocol/protocol.h"

namespace hornbill::krb5 {

Recognition recognise(const Sample& sample);
inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.krb5.message_length", "Kerberos flows had a message of over 1 MiB",
              "only raw payload rules see it"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::krb5
