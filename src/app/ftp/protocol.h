// FTP (RFC 959): its control connection, and the data connections that this announces.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::ftp {

extern const Protocol protocol;
extern const Protocol data_protocol;

}  // namespace hornbill::ftp
