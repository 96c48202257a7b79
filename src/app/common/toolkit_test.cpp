#include <gmock/gmock.h>

#include "app/common/chunked_file.h"
#include "app/common/framed_parser.h"
#include "base/lru_map.h"
#include "testing/parser_rig.h"

namespace hornbill {
namespace {

TEST(LruMap, ForgetsTheLongestUnused) {
    Pool pool;
    LruMap<int, int> table{pool, 2};
    table.put(1, 10);
    table.put(2, 20);
    table.put(2, 21);
    EXPECT_EQ(*table.find(1), 10);
    table.put(3, 30);
    EXPECT_EQ(table.find(2), nullptr);
    EXPECT_EQ(table.take(1), 10);
    EXPECT_EQ(table.take(1), std::nullopt);
    EXPECT_EQ(table.size(), 1U);
}

struct ChunkedFileTest : testing::Test {
    using enum ChunkedFile::Admission;

    ChunkedFile::Admission write(std::uint64_t offset, Bytes bytes) {
        const auto admission = chunks.begin(offset, bytes.size(), {.bytes = 6, .chunks = 2});
        chunks.append(bytes);
        return admission;
    }

    Pool pool;
    File file{pool, Direction::to_server, "name", {}};
    ChunkedFile chunks{pool, file};
};

TEST_F(ChunkedFileTest, PutsChunksInOrder) {
    EXPECT_EQ(write(4, "ef"), accepted);
    EXPECT_EQ(write(2, "cd"), accepted);
    EXPECT_EQ(file.size(), 0U);
    EXPECT_EQ(write(0, "ab"), accepted);
    EXPECT_EQ(file.content.kept(), "abcdef");
    EXPECT_EQ(chunks.waiting_bytes(), 0U);
}

TEST_F(ChunkedFileTest, TakesOnlyTheNewBytesOfAnOverlap) {
    write(0, "ab");
    write(4, "xf");
    EXPECT_EQ(write(4, "xxg"), overlaps);
    EXPECT_EQ(write(1, "xcde"), overlaps);
    EXPECT_EQ(file.content.kept(), "abcdefg");
    EXPECT_EQ(chunks.waiting_bytes(), 0U);
}

TEST_F(ChunkedFileTest, LeavesOutWhatExceedsItsLimits) {
    write(0, "ab");
    EXPECT_EQ(write(4, "1234567"), too_many_bytes);
    write(4, "e");
    write(5, "f");
    EXPECT_EQ(write(6, "x"), too_many_chunks);
    EXPECT_EQ(write(2, "cd"), accepted);
    EXPECT_EQ(file.content.kept(), "abcdef");
}

TEST_F(ChunkedFileTest, CountsAGapInAWaitingChunk) {
    chunks.begin(2, 4, {});
    chunks.append("c");
    chunks.skip(2);
    chunks.append("f and padding");
    write(0, "ab");
    write(6, "g");
    EXPECT_EQ(file.content.kept(), "abcg");
    EXPECT_EQ(file.size(), 7U);
    EXPECT_TRUE(file.has_gaps());
}

TEST_F(ChunkedFileTest, IsTruncatedByAnUnfinishedChunk) {
    chunks.begin(0, 4, {});
    chunks.append("ab");
    write(4, "ef");
    EXPECT_TRUE(file.truncated());
    EXPECT_EQ(file.content.kept(), "ab");
}

// A message is `#`, a digit for its size, and letters. Its head has at most four bytes. Each is
// noted as the name of a file.
class DigitParser final : public FramedParser {
public:
    explicit DigitParser(Transport transport) : FramedParser{transport} {}

private:
    Extent measure(Conversation& /*conversation*/, Direction /*direction*/, Bytes bytes) override {
        if (bytes.size() < 2) return Extent::needs(2);
        return bytes[0] == '#' ? Extent::with_tail(4, octet(bytes[1]) - octet('0'))
                               : Extent::invalid();
    }
    bool read_message(Conversation& conversation, Direction direction, Bytes head) override {
        latest_ = &conversation.open<Transaction>().open_file(direction, head, {}).name;
        return true;
    }
    void read_tail(Conversation& /*conversation*/, Direction /*direction*/, Bytes part,
                   bool is_last) override {
        latest_->append(part);
        if (is_last) latest_->append('.');
    }
    void note_gap(Conversation& /*conversation*/, Direction /*direction*/, std::uint64_t from_tail,
                  bool /*tail_ended*/) override {
        while (from_tail-- > 0) latest_->append('?');
    }

    ByteBuffer* latest_ = nullptr;
};

// A space in the text is a gap of one byte, and a bar ends a segment.
std::string messages_in(std::string_view text, Transport transport) {
    const Protocol digits{.configure = [](const Setting&, const Demand&) -> ParserFactory {
        return [](Memory& memory, const Connection& connection) -> Owned<Parser> {
            return make_owned<DigitParser>(memory, connection.transport);
        };
    }};
    ParserRig rig{digits, {.transport = transport}};
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of(" |"), text.size());
        rig.client(text.substr(0, end));
        if (after(text, end).starts_with(' ')) rig.gap(Direction::to_server, 1);
        text = after(text, end + 1);
    }
    std::string found;
    for (const auto& each : rig.conversation.transactions) found += each.files[0]->name.view();
    return rig.failed ? found + '!' : found;
}

TEST(FramedParser, FramesAcrossCutsAndGaps) {
    const std::vector<std::pair<std::string_view, std::string_view>> cases{
        {"#3a#6bcde", "#3a#6bcde."},
        {"#|3a#6b|cd|e", "#3a#6bcde."},
        {"#7ab de#3f", "#7ab?de.#3f"},
        {"#7a cde#3f", "#3f"},
        {"#5ab  xyz|#3f", "#5ab?#3f"},
        {"#3axy#3b", "#3a!"},
        {"#0", "!"},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(messages_in(text, Transport::tcp), expected) << text;
}

TEST(FramedParser, WantsWholeMessagesInADatagram) {
    EXPECT_EQ(messages_in("#3a#4b", Transport::udp), "#3a!");
    EXPECT_EQ(messages_in("#6abc", Transport::udp), "#6abc!");
    EXPECT_EQ(messages_in("#4b|#3c", Transport::udp), "#3c");
}

TEST(FramedParser, OpensNoMoreTransactionsThanStopTheFlow) {
    std::string burst;
    while (burst.size() < 6 * Conversation::most_transactions) burst += "#3a";
    EXPECT_EQ(messages_in(burst, Transport::tcp).size(), 3 * (Conversation::most_transactions + 1));
}

}  // namespace
}  // namespace hornbill
