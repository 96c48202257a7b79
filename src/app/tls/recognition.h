#pragma once

#include "inspect/protocol.h"

namespace hornbill::tls {

Recognition recognise(const Sample& sample);

}  // namespace hornbill::tls
