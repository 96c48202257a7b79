// What rules and logs use of an X.509 certificate (RFC 5280). Nothing is verified.
#pragma once

#include <cstdint>

#include "app/common/byte_list.h"
#include "app/tls/events.h"

namespace hornbill::tls {

struct Certificate {
    explicit Certificate(Memory& memory)
        : subject{memory},
          issuer{memory},
          serial{memory},
          fingerprint{memory},
          alternative_names{memory} {}

    // Reads into a new Certificate, which is of no use after a fault.
    Fault read(Bytes der);

    ByteBuffer subject;
    ByteBuffer issuer;
    ByteBuffer serial;       // 0A:1B
    ByteBuffer fingerprint;  // the SHA-1 of all of it: 0a:1b
    ByteList alternative_names;
    std::int64_t not_before = 0;  // seconds since 1970
    std::int64_t not_after = 0;
};

}  // namespace hornbill::tls
