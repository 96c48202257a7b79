#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/bytes.h"

namespace hornbill::fuzz {

using Target = std::function<void(Bytes input)>;
// By name, what prepares each target.
using Targets = std::map<std::string, std::function<Target()>, std::less<>>;

void add_protocol_targets(Targets& targets);
void add_packet_targets(Targets& targets);
void add_decryption_targets(Targets& targets);
void add_text_targets(Targets& targets);

}  // namespace hornbill::fuzz
