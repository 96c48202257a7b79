// The parts of resource records that the logs of DNS and mDNS write alike.
#pragma once

#include "app/dns/message.h"
#include "codec/json.h"

namespace hornbill::dns {

// `rrname`, and `rrname_truncated` if it is.
inline void write_owner(JsonWriter& json, const Message& message, const Record& record) {
    json.text("rrname", message[record.name]);
    if (record.name.truncated) json.flag("rrname_truncated", true);
}

// A record's data as one JSON value: a string, an object, or for TXT and OPT an array.
void write_data(JsonWriter& json, const Message& message, const Record& record);

// After `write_data`: `rdata_truncated`, if the data is a name and has been cut.
inline void write_data_truncation(JsonWriter& json, const Record& record) {
    if (record.target.truncated && record.type != Type::soa && record.type != Type::srv)
        json.flag("rdata_truncated", true);
}

// Calls `write` for each record of a section, inside an array that exists only if one is logged.
// The EDNS record that most messages carry says nothing unless it has options.
template <typename Write>
[[gnu::always_inline]] inline void write_section(JsonWriter& json, JsonWriter::Key key,
                                                 const Message& message, Section section,
                                                 Write write) {
    bool opened = false;
    for (const Record& record : message[section]) {
        if (section == Section::additionals && record.type == Type::opt && record.data.size == 0)
            continue;
        if (!opened) json.open_array(key);
        opened = true;
        write(record);
    }
    if (opened) json.close_array();
}

}  // namespace hornbill::dns
