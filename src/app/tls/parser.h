// The record layer (RFC 5246, section 6.2).
#pragma once

#include <string>
#include <vector>

#include "app/common/rows.h"
#include "protocol/protocol.h"

namespace hornbill::tls {

struct ParserSettings {
    Encryption encryption;
    bool no_reassemble;
    Toggle ja3, ja4;  // off also refuses their keywords
    std::vector<std::string> key_logs;
    Seconds key_wait;
    const KeyStore* keys;
    bool computes_ja3;
    // Some rule can learn something from records after the handshake.
    bool follows_to_the_end;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"encryption-handling", as::choice<&ParserSettings::encryption, encryption_words>, "track-only",
     "What is done with a flow once it is encrypted"},
    {"no-reassemble", as::flag<&ParserSettings::no_reassemble>, "no",
     "An old way to say `encryption-handling: bypass`"},
    {"ja3-fingerprints", as::flag_or_auto<&ParserSettings::ja3>, "auto",
     "Compute JA3 fingerprints; with auto, if a rule needs them"},
    {"ja4-fingerprints", as::flag_or_auto<&ParserSettings::ja4>, "auto",
     "Whether rules may use JA4 fingerprints"},
    {"key-log", as::texts<&ParserSettings::key_logs>, "",
     "Files in the SSLKEYLOGFILE format, with whose secrets flows are decrypted"},
    {"key-wait", as::seconds<&ParserSettings::key_wait>, "5",
     "How long a flow's records are held for a secret that may yet come"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.tls.record_length",
              "TLS flows had a record of over 18,432 bytes, and parsing ended",
              "only raw payload rules see the rest"),
    limit_row("unseen.tls.handshake_length",
              "TLS flows had a hello or certificates of over 256 KiB",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::tls
