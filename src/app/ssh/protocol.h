// SSH (RFC 4253), up to where its encryption starts.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::ssh {

extern const Protocol protocol;

}  // namespace hornbill::ssh
