// The `dns` object of EVE, in its versions 2 and 3.
#pragma once

#include <memory>

#include "app/dns/codes.h"
#include "config/row.h"
#include "protocol/record.h"

namespace hornbill::dns {

struct Formats {
    bool detailed = true;
    bool grouped = true;
};
using TypeSet = IndexSet<type_names.back().value + 1>;

struct LogOptions {
    unsigned version = 3;
    bool requests = true;
    bool responses = true;
    Formats formats{};
    std::optional<TypeSet> types{};  // of questions; none means all
};

Formats read_formats(const Setting& list);
TypeSet read_types(const Setting& list);

// As in Suricata, the withdrawn version 1 means 3.
inline constexpr auto log_versions =
    std::to_array<Spelling<unsigned>>({{"1", 3}, {"2", 2}, {"3", 3}});

inline constexpr auto record_rows = table_of<LogOptions>({
    {"version", as::choice<&LogOptions::version, log_versions>, "3", "The layout of the records"},
    {"requests", as::flag<&LogOptions::requests>, "yes", "Log requests"},
    {"responses", as::flag<&LogOptions::responses>, "yes", "Log responses"},
    {"formats", as::parsed<&LogOptions::formats, read_formats>("a list of detailed, grouped"), "",
     "How answers are shown, if not both ways"},
    {"types", as::parsed<&LogOptions::types, read_types>("a list of record types"), "",
     "Log only questions of these types"},
});

std::unique_ptr<Recorder> make_recorder(const Setting& options);
// Alerts always carry version 3, in the detailed format.
Describer make_describer(const Setting& alert_options);
// For the record of a protocol that carries DNS: version 3, or nothing if the options filter it
// out.
Describer make_carried_writer(const Setting& options);
// For scripts: one entry for each answer and authority, whatever its type.
void describe_records(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::dns
