// Kerberos 5 between a client and its key distribution centre, over UDP and TCP (RFC 4120).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::krb5 {

extern const Protocol protocol;

}  // namespace hornbill::krb5
