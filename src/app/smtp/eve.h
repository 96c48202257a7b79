// The `smtp` and `email` objects.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::smtp {

struct Digested {
    bool body = false;
    bool subject = false;
};

struct LogOptions {
    bool extended = false;
    std::vector<std::string> custom;
    Digested md5;
};

Digested read_digested(const Setting& list);

inline constexpr auto record_rows = table_of<LogOptions>({
    {"extended", as::flag<&LogOptions::extended>, "no", "Log more of a mail's header"},
    {"custom", as::texts<&LogOptions::custom>, "", "Further header fields to log"},
    {"md5", as::parsed<&LogOptions::md5, read_digested>("a list of body, subject"), "",
     "The parts whose MD5 is logged"},
});

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);
// For scripts: the header fields of the mail, and of the part that is being read.
void describe_fields(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::smtp
