// BitTorrent's distributed hash table (BEP 5 and 32).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::bittorrent_dht {

extern const Protocol protocol;

}  // namespace hornbill::bittorrent_dht
