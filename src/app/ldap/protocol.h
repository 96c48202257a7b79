// LDAP over TCP (RFC 4511), and its connectionless form over UDP.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::ldap {

extern const Protocol protocol;

}  // namespace hornbill::ldap
