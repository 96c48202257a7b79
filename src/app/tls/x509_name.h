// The names in a certificate as text. Rules match this text, so it is spelt as Suricata spells it.
#pragma once

#include "codec/ber.h"

namespace hornbill::tls {

// The content of a Name (RFC 5280, section 4.1.2.4), as `C=US, O=Example, CN=example.com`.
// It ends before its first malformed part.
void append_distinguished_name(ByteBuffer& out, Bytes name);

// A GeneralName (RFC 5280, section 4.2.1.6). Returns whether it is sound.
bool append_general_name(ByteBuffer& out, const ber::Element& name);

// Two upper-case digits for each byte, with `separator` between bytes unless it is NUL.
void append_upper_hex(ByteBuffer& out, Bytes bytes, char separator = '\0');

}  // namespace hornbill::tls
