// EtherNet/IP (the CIP Networks Library, volume 2), with the CIP messages that it carries.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::enip {

extern const Protocol protocol;

}  // namespace hornbill::enip
