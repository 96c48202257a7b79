#pragma once

#include "protocol/protocol.h"

namespace hornbill::smb {

ParserFactory configure(const Setting& section, const Demand& demand);

// The offset of the first NetBIOS header that an SMB message follows, or `bytes.size()`.
std::size_t find_message(Bytes bytes);

}  // namespace hornbill::smb
