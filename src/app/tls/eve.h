// The `tls` object of EVE.
#pragma once

#include <memory>

#include "config/row.h"
#include "protocol/record.h"

namespace hornbill::tls {

// As the option `custom` spells them.
inline constexpr auto field_names = std::to_array<std::string_view>({
    "subject",
    "issuer",
    "subjectaltname",
    "session_resumed",
    "serial",
    "fingerprint",
    "sni",
    "version",
    "not_before",
    "not_after",
    "certificate",
    "chain",
    "ja3",
    "ja3s",
    "ja4",
    "client_alpns",
    "server_alpns",
    "client_handshake",
    "server_handshake",
    "client",
    "client_certificate",
    "client_chain",
});
using Fields = NamedSet<field_names>;

struct LogOptions {
    bool extended = false;
    std::optional<Fields> custom{};
    bool logs_resumed = false;
};

Fields read_fields(const Setting& list);

inline constexpr auto record_rows = table_of<LogOptions>({
    {"extended", as::flag<&LogOptions::extended>, "no", "Log more than the certificate's names"},
    {"custom", as::parsed<&LogOptions::custom, read_fields>("a list of fields"), "",
     "Log just these fields"},
    {"session-resumption", as::flag<&LogOptions::logs_resumed>, "",
     "Log resumed sessions; they are if the entry has any other option"},
});

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);
// For scripts: each side's version, and the validity of its certificate in seconds.
void describe_peers(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::tls
