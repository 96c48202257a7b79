// SMTP (RFC 5321), and the mail that it carries.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::smtp {

extern const Protocol protocol;

}  // namespace hornbill::smtp
