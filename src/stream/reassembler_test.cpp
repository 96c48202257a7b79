#include "stream/reassembler.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "testing/support.h"

namespace hornbill {
namespace {

// Whether a later segment's bytes replace an earlier one's, by where it starts (a group for each
// of before, with and after the earlier one) and ends (a letter for each of the same).
Bytes overlap_winners(HostPolicy policy) {
    switch (policy) {
        using enum HostPolicy;
        case bsd:
        case hpux10:
        case irix:
        case macos:
        case windows:
        case windows2k3: return "yyy ... ...";
        case gnu_linux: return "yyy ..y ...";
        case old_linux: return "yyy .yy ...";
        case solaris:
        case hpux11: return ".yy .yy ..y";
        case last: return "yyy yyy yyy";
        default: return "... ... ...";
    }
}

// A cell for each byte of the stream, which remembers the segment that first filled it.
class NaiveStream {
public:
    static constexpr std::size_t size = 200;

    Reassembler::Outcome insert(std::size_t from, Bytes bytes, HostPolicy policy) {
        const auto side = [](std::size_t a, std::size_t b) -> std::size_t {
            return (a >= b ? 1U : 0U) + (a > b ? 1U : 0U);
        };
        const std::size_t to = from + bytes.size();
        Reassembler::Outcome outcome{.stored = false};
        for (std::size_t at = std::max(from, start); at < to; ++at) {
            std::optional<Cell>& cell = cells_.at(at);
            const char byte = bytes[at - from];
            if (cell) {
                outcome = {true, true, outcome.differed || cell->byte != byte};
                if (overlap_winners(policy)[(4 * side(from, cell->from)) + side(to, cell->to)] ==
                    'y')
                    cell->byte = byte;
            } else if (at >= end) {
                cell = {byte, from, to};
                outcome.stored = true;
            }
        }
        give_up_before(0);
        return outcome;
    }
    void give_up_before(std::size_t offset) {
        while (end < size && (cells_.at(end) || (end < offset && has_waiting_bytes()))) ++end;
    }
    bool has_waiting_bytes() const {
        return std::ranges::any_of(std::span{cells_}.subspan(end),
                                   [](const auto& cell) { return cell.has_value(); });
    }
    std::string picture() const {
        std::string text;
        for (std::size_t at = start; at < end; ++at) text += cells_.at(at).value_or(Cell{}).byte;
        return text;
    }

    std::size_t start = 0, end = 0;

private:
    struct Cell {
        char byte = '_';
        std::size_t from = 0, to = 0;
    };
    std::array<std::optional<Cell>, size> cells_;
};

std::string picture_of(const Reassembler& stream) {
    std::string text(stream.end(), '_');
    for (const Reassembler::Run& run : stream.runs())
        text.replace(run.offset, run.bytes.size(), run.bytes.view());
    return text.substr(stream.start());
}

void insert_in_both(Dice& dice, Reassembler& stream, NaiveStream& model, HostPolicy policy) {
    const std::size_t near = model.end + dice.below(30);
    const std::size_t from = dice.one_in(4) ? model.end : near - std::min<std::size_t>(near, 15);
    const std::string bytes = dice.text("abcdefgh", 1, 10);
    const Reassembler::Outcome expected = model.insert(from, bytes, policy);
    const Reassembler::Outcome outcome = stream.insert(from, bytes, policy);
    // Released bytes may linger, and be overlapped.
    if (from < model.start && from + bytes.size() > model.start) return;
    EXPECT_EQ(outcome.stored, expected.stored);
    EXPECT_EQ(outcome.overlapped, expected.overlapped);
    EXPECT_EQ(outcome.differed, expected.differed);
}

TEST(Reassembler, EqualsAnArrayOfBytesUnderEveryPolicy) {
    constexpr unsigned policies = static_cast<unsigned>(HostPolicy::last) + 1;
    for (unsigned seed = 0; seed < 60 * policies && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Dice dice{seed};
        Pool pool;
        Reassembler stream{pool};
        NaiveStream model;
        while (model.end < NaiveStream::size - 60 && !HasFailure()) {
            if (dice.one_in(10)) {
                const std::size_t offset = model.end + dice.below(12);
                stream.give_up_before(offset);
                model.give_up_before(offset);
            } else if (dice.one_in(10)) {
                const std::size_t offset = dice.below(model.end + 5);
                stream.release_before(offset);
                model.start = std::clamp(offset, model.start, model.end);
            } else {
                insert_in_both(dice, stream, model, static_cast<HostPolicy>(seed % policies));
            }
            EXPECT_EQ(stream.start(), model.start);
            EXPECT_EQ(picture_of(stream), model.picture());
            EXPECT_EQ(stream.has_waiting_bytes(), model.has_waiting_bytes());
        }
        stream.clear();
        EXPECT_EQ(pool.bytes_in_use(), 0);
    }
}

TEST(Reassembler, HoldsALimitedNumberOfEarlySegmentsAndStillTakesTheMissingOne) {
    constexpr std::size_t most = Reassembler::most_waiting_segments;
    Pool pool;
    Reassembler stream{pool};
    for (std::size_t offset = most; offset > 0; --offset)
        ASSERT_TRUE(stream.insert(offset, "b", HostPolicy::bsd).stored);
    EXPECT_FALSE(stream.insert(most + 1, "c", HostPolicy::bsd).stored);
    EXPECT_TRUE(stream.insert(0, "a", HostPolicy::bsd).stored);
    EXPECT_EQ(picture_of(stream), 'a' + std::string(most, 'b'));
}

}  // namespace
}  // namespace hornbill
