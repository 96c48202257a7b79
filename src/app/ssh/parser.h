#pragma once

#include "app/common/rows.h"
#include "protocol/protocol.h"

namespace hornbill::ssh {

struct ParserSettings {
    Encryption encryption;
    Toggle hassh;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"encryption-handling", as::choice<&ParserSettings::encryption, encryption_words>, "track-only",
     "What is done with a flow once it is encrypted"},
    {"hassh", as::flag_or_auto<&ParserSettings::hassh>, "auto",
     "Compute HASSH fingerprints even if no rule needs them"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.ssh.banner_length", "SSH flows had a banner of 256 bytes or more",
              "only raw payload rules see the rest"),
    limit_row("unseen.ssh.key_exchange_length", "SSH flows had a key exchange of over 64 KiB",
              "they have no HASSH fingerprint"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ssh
