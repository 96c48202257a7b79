#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/bytes.h"
#include "codec/json.h"

namespace hornbill::report {

struct TextHash : std::hash<Bytes> {
    using is_transparent = void;
};

template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

// Rows hold the numbers of their texts, so that each is on the page once. The empty text is 0.
class Texts {
public:
    using Id = std::uint32_t;

    Id add(Bytes text);
    // Gives 0 for one that has not been added.
    Id find(Bytes text) const;
    std::size_t bytes() const { return bytes_; }
    void write(JsonWriter& out) const;

private:
    TextMap<Id> ids_;
    std::size_t bytes_ = 0;
};

}  // namespace hornbill::report
