// Which fields the records of either version show, and what they hold back of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/direction.h"
#include "codec/json.h"
#include "config/row.h"

namespace hornbill::http {

// As constructed it is that of alerts, and of the records of files: no secrets.
struct Disclosure {
    bool asks_for_fields(Direction direction) const {
        return all_fields[direction] || !chosen_fields.empty();
    }
    bool asks_for_all(Direction direction) const { return all_fields[direction]; }
    bool asks_for(Direction direction, Bytes name) const;

    // Of a URL, or an authority alone: the password in its `user:password@`, if that is held back.
    std::optional<Bytes> secret_in(Bytes url) const;
    void write_url(JsonWriter& json, Bytes url) const;
    // Without credentials or cookies, unless the field was asked for.
    void write_value(JsonWriter& json, Direction direction, Bytes name, Bytes value) const;

    PerDirection<bool> all_fields;
    std::vector<std::string> chosen_fields;
    bool shows_passwords = false;
};

inline constexpr auto dump_words = std::to_array<Spelling<PerDirection<bool>>>({
    {"none", {}},
    {"no", {}},
    {"request", {true, false}},
    {"response", {false, true}},
    {"both", {true, true}},
});

std::vector<std::string> read_field_names(const Setting& list);

inline constexpr auto disclosure_rows = table_of<Disclosure>({
    {"dump-all-headers", as::choice<&Disclosure::all_fields, dump_words>, "none",
     "Whose header fields are all logged"},
    {"custom", as::parsed<&Disclosure::chosen_fields, read_field_names>("a list"), "",
     "Further header fields to log"},
    {"passwords", as::flag<&Disclosure::shows_passwords>, "no", "Log credentials and cookies"},
});

}  // namespace hornbill::http
