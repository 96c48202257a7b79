// Which fields the records of either version show, and what they hold back of them.
#pragma once

#include <string>
#include <vector>

#include "base/direction.h"
#include "codec/json.h"
#include "config/setting.h"

namespace hornbill::http {

class Disclosure {
public:
    // That of alerts, and of the records of files: no secrets.
    Disclosure() = default;
    // From `dump-all-headers`, `custom` and `passwords`.
    explicit Disclosure(const Setting& options);

    bool asks_for_fields(Direction direction) const {
        return all_fields_[direction] || !chosen_fields_.empty();
    }
    bool asks_for_all(Direction direction) const { return all_fields_[direction]; }
    bool asks_for(Direction direction, Bytes name) const;

    // A URL, or an authority alone, without the password of its `user:password@`.
    void write_url(JsonWriter& json, Bytes url) const;
    // Without credentials or cookies, unless the field was asked for.
    void write_value(JsonWriter& json, Direction direction, Bytes name, Bytes value) const;

private:
    PerDirection<bool> all_fields_;
    std::vector<std::string> chosen_fields_;
    bool shows_passwords_ = false;
};

}  // namespace hornbill::http
