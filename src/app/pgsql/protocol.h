// PostgreSQL's frontend/backend protocol, version 3.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::pgsql {

extern const Protocol protocol;

}  // namespace hornbill::pgsql
