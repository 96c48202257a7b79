// A quick look into JSON text. Building a tree for every line of a log would take ten times as
// long, so only the records that go on the page are parsed in earnest.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/bytes.h"

namespace hornbill::report {

// The members of one object, as views of its text. It checks that strings and brackets close,
// which is what a torn line fails, and nothing finer. Malformed text gives an empty object.
class JsonView {
public:
    explicit JsonView(Bytes json);

    // The value as it is written, or nothing.
    Bytes raw(std::string_view key) const;
    JsonView object(std::string_view key) const { return JsonView{raw(key)}; }
    // The first element of an array of objects.
    JsonView first_of(std::string_view key) const;
    std::optional<std::uint64_t> number(std::string_view key) const;
    // A string whose escapes, if it has any, stay as they are: for keywords and addresses.
    Bytes word(std::string_view key) const;
    // A string with its escapes undone.
    std::string text(std::string_view key) const;

private:
    struct Member {
        Bytes key, value;
    };

    // An EVE record has half as many. Further members are passed over.
    std::array<Member, 48> members_;
    std::size_t count_ = 0;
};

// For an object with more members than a JsonView holds. The values are as they are written.
void for_each_member(Bytes json, const std::function<void(Bytes key, Bytes value)>& visit);

// At most `limit` bytes, without cutting a UTF-8 character in two.
Bytes shortened(Bytes text, std::size_t limit);

// The same with a note of how much was cut, so that a part is not taken for the whole.
std::string abridged_text(Bytes text);

}  // namespace hornbill::report
