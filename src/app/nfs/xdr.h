#pragma once

#include "base/cursor.h"

namespace hornbill::nfs {

// Reads the External Data Representation (RFC 4506). As with a Cursor, a fault stays and later
// reads give zeros or nothing, so a structure needs one check, after its reads.
class Xdr {
public:
    explicit Xdr(Bytes bytes) : in_{bytes} {}

    std::uint32_t word() { return in_.be32(); }
    std::uint64_t hyper() { return in_.be64(); }
    bool flag() {
        const std::uint32_t value = word();
        if (value > 1) fail();
        return value == 1;
    }

    Bytes fixed(std::size_t size) {
        const Bytes bytes = in_.take(size);
        in_.skip(padding_of(size));
        return bytes;
    }
    // A string too.
    Bytes opaque(std::size_t longest = UINT32_MAX) {
        const std::size_t size = word();
        if (size > longest) fail();
        return fixed(size);
    }

    void fail() { in_.skip(in_.remaining() + 1); }
    bool failed() const { return in_.overrun(); }
    Bytes rest() const { return in_.rest(); }

    static constexpr std::size_t padding_of(std::size_t size) { return (4 - (size % 4)) % 4; }

private:
    Cursor in_;
};

}  // namespace hornbill::nfs
