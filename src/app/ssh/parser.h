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

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ssh
