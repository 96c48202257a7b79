#pragma once

#include <algorithm>

#include "app/common/message.h"
#include "protocol/parser.h"

namespace hornbill {

// The engine stops such a parser, but only once it returns. Until then, each few bytes of a long
// run of messages would cost another transaction.
inline bool is_overfull(const Conversation& conversation) {
    return conversation.transactions.size() > Conversation::most_transactions;
}

// A protocol's `max-tx`, for transactions whose last stage is `message_complete`.
class TransactionLimit {
public:
    // It has to act before the engine's own limit does, which would end parsing.
    explicit TransactionLimit(std::size_t max_tx)
        : most_{std::min(max_tx, Conversation::most_transactions * 7 / 8)} {}

    // Over the limit, completes the oldest transaction that still waits, and returns it.
    template <typename T>
    T* make_room(Conversation& conversation) {
        if (conversation.transactions.size() <= most_) return nullptr;
        const TransactionList& transactions = conversation.transactions;
        for (auto each = transactions.from(oldest_waiting_); each != transactions.end(); ++each) {
            oldest_waiting_ = each->id + 1;
            if (std::min(each->progress.to_server, each->progress.to_client) == message_complete)
                continue;
            T& old = conversation.edit<T>(*each);
            for (const Direction direction : both_directions)
                old.advance(direction, message_complete);
            return &old;
        }
        return nullptr;
    }

private:
    std::size_t most_;
    std::uint64_t oldest_waiting_ = 0;  // those with lower ids are complete
};

}  // namespace hornbill
