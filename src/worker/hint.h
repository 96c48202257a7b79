#pragma once

#include "protocol/announcement_table.h"

namespace hornbill {

// A TCP segment looks as if it announces a connection. Like a tick, this goes to every worker.
struct Hint {
    Rendezvous place;  // its port may be `Protocol::any_port`
    std::uint64_t serial = 0;
};

}  // namespace hornbill
