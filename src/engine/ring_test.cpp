#include "engine/ring.h"

#include <gtest/gtest.h>

namespace hornbill {
namespace {

class Rings : public testing::Test {
protected:
    static constexpr std::size_t workers = 4, batches_for_a_call = 8;

    // Posts a batch that has so many items for each worker, and counts whom that calls.
    void post(const std::vector<std::size_t>& items) {
        Batch& batch = ring_[number_];
        batch.clear_items();
        for (std::size_t worker = 0; worker < items.size(); ++worker)
            for (std::size_t count = 0; count < items[worker]; ++count) batch.add_item(worker);
        batch.block.packets.resize(batch.items.size());
        std::vector<Ring::Call> calls;
        ring_.post(number_++, calls);
        for (const Ring::Call& call : calls) ++calls_[call.worker];
    }

    Ring ring_{12, workers, 0, batches_for_a_call};
    std::uint64_t number_ = 0;
    std::vector<int> calls_ = std::vector<int>(workers);
};

TEST_F(Rings, AWorkerIsWokenAsOftenAsItsWorkIsWorth) {
    for (std::size_t count = 0; count < batches_for_a_call; ++count) post({1000, 0, 1, 1});
    EXPECT_EQ(calls_, (std::vector{8, 0, 1, 1}));
}

TEST_F(Rings, NothingIsLeftWaitingWhenTheSourcePauses) {
    post({0, 1, 1, 0});
    EXPECT_EQ(calls_, (std::vector{0, 0, 0, 0}));
    post({});
    EXPECT_EQ(calls_, (std::vector{0, 1, 1, 0}));
}

}  // namespace
}  // namespace hornbill
