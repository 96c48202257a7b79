// BitTorrent's encoding of values (BEP 3): `4:spam`, `i3e`, lists in `l...e` and dictionaries in
// `d...e`.
#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"

namespace hornbill::bittorrent_dht {

class Value {
public:
    // An absent value, which is of no kind and has no members.
    Value() = default;

    // Takes a value off the front. It is absent if the bytes do not start with a whole one.
    static Value take(Bytes& bytes);

    bool present() const { return !encoded_.empty(); }
    std::optional<Bytes> string() const;
    // Not for a negative one.
    std::optional<std::uint64_t> number() const;
    // The items of a list, to `take` from.
    Bytes items() const { return inside('l'); }
    // A member of a dictionary.
    Value operator[](Bytes key) const;

private:
    explicit Value(Bytes encoded) : encoded_{encoded} {}

    Bytes inside(char kind) const {
        return encoded_.starts_with(kind) ? encoded_.substr(1, encoded_.size() - 2) : Bytes{};
    }

    Bytes encoded_;
};

}  // namespace hornbill::bittorrent_dht
