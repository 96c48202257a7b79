#include "protocol/parser.h"

#include <algorithm>

namespace hornbill {

Transaction* Conversation::find_and_touch(std::uint64_t id) {
    const auto found = std::ranges::lower_bound(
        transactions, id, {},
        [](const Owned<Transaction>& transaction) { return transaction->id; });
    if (found == transactions.end() || (*found)->id != id) return nullptr;
    (*found)->notes.changed[parsing] = true;
    return found->get();
}

}  // namespace hornbill
