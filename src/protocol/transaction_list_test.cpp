#include "protocol/transaction_list.h"

#include <gtest/gtest.h>

#include <map>

#include "protocol/parser.h"
#include "testing/support.h"

namespace hornbill {
namespace {

static_assert(
    std::is_same_v<decltype(*std::declval<TransactionList&>().begin()), const Transaction&>,
    "to change a transaction, one must say so");

// For each id, whether it is due.
using ListModel = std::map<std::uint64_t, PerDirection<bool>>;

void settle_at_random(TransactionList& list, ListModel& model, Dice& dice, std::size_t lifetime) {
    using enum TransactionList::Fate;
    const Direction direction = both_directions.at(dice.below(2));
    std::vector<std::uint64_t> expected, visited;
    for (const auto& [id, due] : model)
        if (due[direction]) expected.push_back(id);
    list.settle_due(direction, [&](const Transaction& each) {
        visited.push_back(each.id);
        if (dice.one_in(lifetime)) {
            model.erase(each.id);
            return is_freed;
        }
        model[each.id][direction] = dice.one_in(9);
        return model[each.id][direction] ? stays_due : rests;
    });
    ASSERT_EQ(visited, expected);
}

TEST(TransactionList, EqualsAMap) {
    Dice dice{1};
    Pool pool;
    Conversation conversation{pool};
    TransactionList& list = conversation.transactions;
    ListModel model;
    std::size_t most = 0;
    for (int round = 0; round < 3000; ++round) {
        const bool grows = round % 1000 < 500;
        if (grows || dice.one_in(9)) model[conversation.open<Transaction>().id] = {true, true};
        const std::uint64_t id = dice.below(conversation.opened() + 1);
        ASSERT_EQ(conversation.find<Transaction>(id) != nullptr, model.contains(id));
        if (model.contains(id)) model[id] = {true, true};
        if (dice.one_in(grows ? 99 : 15)) {
            list.touch_all();
            for (auto& [known, due] : model) due = {true, true};
        }
        if (dice.one_in(50)) {
            for (const Transaction& each : list)
                if (each.progress.to_client == 0) model[each.id] = {true, true};
            list.complete_all(Direction::to_client, 1);
            for (const Transaction& each : list) ASSERT_EQ(each.progress.to_client, 1);
        }
        settle_at_random(list, model, dice, grows ? 20 : 4);
        ASSERT_EQ(list.size(), model.size());
        ASSERT_TRUE(
            std::ranges::equal(list, model, {}, &Transaction::id, &ListModel::value_type::first));
        most = std::max(most, list.size());
        if (model.empty()) continue;
        ASSERT_EQ(list.front().id, model.begin()->first);
        ASSERT_EQ(list.back().id, model.rbegin()->first);
    }
    EXPECT_GT(most, 128);  // more than two words of marks
}

}  // namespace
}  // namespace hornbill
