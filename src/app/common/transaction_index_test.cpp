#include "app/common/transaction_index.h"

#include <gtest/gtest.h>

namespace hornbill {
namespace {

struct Numbered final : Transaction {
    Numbered(Memory& memory, std::uint64_t its_number) : Transaction{memory}, number{its_number} {}

    std::uint64_t number;
};

class TransactionIndexing : public testing::Test {
protected:
    Numbered* find(std::uint64_t number) {
        return index.find(conversation, number, [&](const Numbered& each) {
            ++tried;
            return each.number == number;
        });
    }

    Pool pool;
    Conversation conversation{pool};
    TransactionIndex<Numbered> index{pool, [](const Numbered& each) { return each.number; }};
    std::size_t tried = 0;
};

TEST_F(TransactionIndexing, TriesOnlyThoseWithTheKey) {
    for (std::uint64_t id = 0; id < 1000; ++id) conversation.open<Numbered>(id % 500);
    EXPECT_EQ(find(500), nullptr);
    Numbered* oldest = find(499);
    EXPECT_EQ(oldest->id, 499);
    conversation.transactions.remove(*oldest);
    Numbered* other = find(499);
    EXPECT_EQ(other->id, 999);
    index.renew(*other, std::exchange(other->number, 500));
    EXPECT_EQ(find(500), other);
    EXPECT_EQ(tried, 3);
}

TEST_F(TransactionIndexing, ForgetsThoseThatAreFreed) {
    std::size_t in_use_early = 0;
    for (std::uint64_t id = 0; id < 2000; ++id) {
        conversation.open<Numbered>(id);
        ASSERT_EQ(find(id)->id, id);
        if (id >= 20) conversation.transactions.remove(conversation.transactions.front());
        if (id == 100) in_use_early = pool.bytes_in_use();
    }
    EXPECT_LT(pool.bytes_in_use(), 2 * in_use_early);
}

}  // namespace
}  // namespace hornbill
