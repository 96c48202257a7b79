// NFS versions 2, 3 and 4 over TCP and UDP (RFC 1094, 1813, 7530 and 8881).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::nfs {

extern const Protocol protocol;

}  // namespace hornbill::nfs
