// Interfaces come and go: cards are plugged in, and tunnels and containers start and stop.
#pragma once

#include <deque>

#include "capture/live/tap.h"

namespace hornbill {

// As CaptureMethod::open, but an interface that is down or absent is no error. The taps say so,
// and open new sockets whenever it has come back.
CaptureMethod::Taps open_lasting_taps(const CaptureMethod& method, Interface& interface,
                                      std::size_t count, bool lends, Messages& messages);

// Throws an Error if none of them exists, and none is named like those that are made on demand.
void refuse_misspelt(const std::deque<Interface>& interfaces);

}  // namespace hornbill
