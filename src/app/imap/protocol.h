// IMAP (RFC 9051), which is recognised but not parsed.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::imap {

extern const Protocol protocol;

}  // namespace hornbill::imap
