#pragma once

#include <type_traits>
#include <utility>

#include "base/lru_map.h"
#include "protocol/parser.h"

namespace hornbill {

// Puts an entry into a map. If that makes it forget another, the flow has hit the limit.
template <typename Key, typename Value>
void remember(Conversation& conversation, const CounterRow& limit, LruMap<Key, Value>& map,
              const std::type_identity_t<Key>& key, std::type_identity_t<Value> value) {
    if (map.full() && map.find(key) == nullptr) conversation.hit(limit);
    map.put(key, std::move(value));
}

}  // namespace hornbill
