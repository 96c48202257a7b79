// Fingerprints of the software that sent a hello.
#pragma once

#include "app/tls/hello.h"

namespace hornbill::tls {

// JA3 for a client and JA3S for a server (github.com/salesforce/ja3). Empty until computed.
struct Ja3 {
    explicit Ja3(Memory& memory) : string{memory}, hash{memory} {}

    void compute(const Hello& hello);

    ByteBuffer string;
    ByteBuffer hash;  // the string's MD5, in hexadecimal
};

enum class Carrier : char { tcp = 't', quic = 'q' };

// JA4 (github.com/FoxIO-LLC/ja4), such as `t13d1516h2_8daaf6152771_e5627efa2ab1`.
void append_ja4(ByteBuffer& out, const Hello& hello, Carrier carrier = Carrier::tcp);

}  // namespace hornbill::tls
