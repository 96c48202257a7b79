#pragma once

#include "protocol/protocol.h"

namespace hornbill::tls {

Recognition recognise(const Sample& sample);

}  // namespace hornbill::tls
