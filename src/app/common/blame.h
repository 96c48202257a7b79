#pragma once

#include "protocol/parser.h"

namespace hornbill {

// A message that cannot be read makes no transaction, so its event goes to the newest one that has
// not been freed, if there is any.
template <const auto& names>
void blame_newest(Conversation& conversation, Named<names> event) {
    if (conversation.transactions.empty()) return;
    conversation.edit(conversation.transactions.back()).raise(event);
}

}  // namespace hornbill
