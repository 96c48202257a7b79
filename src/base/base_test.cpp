#include <gmock/gmock.h>

#include <jansson.h>
#include <bit>
#include <set>

#include <bitset>

#include "base/interval_set.h"
#include "base/stats.h"
#include "base/text.h"
#include "codec/base64.h"
#include "codec/json.h"
#include "testing/support.h"

namespace hornbill {
namespace {

using namespace std::string_literals;

// The numbers 0 to 63, and in the last bit all that are greater.
using Bits = std::bitset<65>;

std::pair<NumberSet, Bits> random_set(Dice& dice, int depth) {
    if (depth == 0) {
        const std::size_t lowest = dice.below(64);
        const std::size_t highest = std::min<std::size_t>(lowest + dice.below(20), 64);
        Bits bits;
        for (std::size_t value = lowest; value <= highest; ++value) bits.set(value);
        return {{lowest, highest == 64 ? UINT64_MAX : highest}, bits};
    }
    const auto [a, a_bits] = random_set(dice, depth - 1);
    const auto [b, b_bits] = random_set(dice, depth - 1);
    switch (dice.below(4)) {
        case 0: return {~a, ~a_bits};
        case 1: return {a & b, a_bits & b_bits};
        case 2: return {a ^ b, a_bits ^ b_bits};
        default: return {a | b, a_bits | b_bits};
    }
}

TEST(IntervalSet, EqualsABitset) {
    Dice dice{1};
    for (int round = 0; round < 2000; ++round) {
        const auto [set, bits] = random_set(dice, round % 5);
        Bits found;
        for (std::size_t value = 0; value < found.size(); ++value)
            found[value] = set.contains(value);
        ASSERT_EQ(found, bits);
        ASSERT_EQ(set.contains(UINT64_MAX), bits[64]);
        ASSERT_EQ(set.empty(), bits.none());
        ASSERT_EQ(set.is_everything(), bits.all());
        ASSERT_EQ(set.edges().size(), (bits ^ (bits << 1U)).count());
    }
}

std::string json_array_of(Bytes text, void (JsonWriter::*write)(Bytes) = &JsonWriter::text) {
    ByteBuffer out;
    JsonWriter json{out};
    json.open_array();
    (json.*write)(text);
    json.close_array();
    return std::string{first(out.view(), out.size() - 1)};
}

bool has_control_character(Bytes text) {
    for (std::size_t at = 0; at < text.size(); ++at)
        if (octet(text[at]) < ' ' || text[at] == '\x7f' ||
            (text[at] == '\xc2' && octet(text.at(at + 1)) < 0xa0))
            return true;
    return false;
}

// Jansson is the judge: it refuses malformed UTF-8, both when it reads and in `json_stringn`.
TEST(JsonWriter, GivesValidJsonWithoutControlCharactersWhateverTheBytes) {
    using Json = std::unique_ptr<json_t, void (*)(json_t*)>;
    Dice dice{2};
    for (int round = 0; round < 20000; ++round) {
        std::string text;
        for (std::size_t parts = dice.below(7); parts > 0; --parts)
            text += dice.one_in(4)
                        ? std::string(1, static_cast<char>(dice.below(256)))
                        : dice.pick({"a", "seven..", "eight...", "\"", "\\", "\n", "\x7f", "\u009b",
                                     "\u00e9", "\u20ac", "\U0001f426"});
        if (dice.one_in(9))
            text += dice.pick({"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"});
        const std::string written = json_array_of(text);
        for (const std::string& json : {written, json_array_of(text, &JsonWriter::dotted)}) {
            ASSERT_TRUE(Json(json_loads(json.c_str(), JSON_ALLOW_NUL, nullptr), json_decref));
            ASSERT_FALSE(has_control_character(json)) << printable(json);
        }
        ASSERT_FALSE(has_control_character(printable(text)));
        const Json read{json_loads(written.c_str(), JSON_ALLOW_NUL, nullptr), json_decref};
        const Json if_utf8{json_stringn(text.data(), text.size()), json_decref};
        ASSERT_TRUE(!if_utf8 || json_equal(json_array_get(read.get(), 0), if_utf8.get()) != 0)
            << written;
    }
}

TEST(JsonWriter, NestsAndTakesBack) {
    ByteBuffer out;
    JsonWriter json{out};
    json.open();
    json.open_array("none");
    json.close_array();
    const std::size_t mark = json.mark();
    json.flag("unwanted", true);
    json.rewind(mark);
    json.open("inner");
    json.number("largest", UINT64_MAX);
    json.text("stray", "\xff");
    json.close();
    json.close_line();
    EXPECT_EQ(out.view(), R"({"none":[],"inner":{"largest":18446744073709551615,"stray":"\\xff"}})"
                          "\n");
}

TEST(Text, SizesTakeUnitsOf1024) {
    for (const auto& [text, size] : std::initializer_list<std::pair<Bytes, std::uint64_t>>{
             {"0", 0}, {"32kb", 32768}, {" 1.5 MiB ", 1572864}, {"4GB", 4294967296}})
        EXPECT_EQ(parse_size(text), size) << text;
    for (const Bytes text : {"", "kb", "-1", "1 tb", "inf", "1e3", "9999999999999 gb"})
        EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Text, LinesEndInAnyWayAndKeepTheirNumbers) {
    for (const Bytes text : {"# a\n\n b \n", "# a\r\n\r\n\tb\r\n", "# a\r\rb"})
        EXPECT_THAT(content_lines(text), testing::ElementsAre(testing::FieldsAre("b", 3)));
}

TEST(Address, IsReadStrictlyAndWrittenInFull) {
    EXPECT_EQ(to_string(parse_address("10.0.99.255").value()), "10.0.99.255");
    EXPECT_EQ(to_string(parse_address("2001:DB8::a").value()),
              "2001:0db8:0000:0000:0000:0000:0000:000a");
    for (const std::string& text : {""s, "1.2.3"s, "1.2.3.256"s, "1::2::3"s, "1.2.3.4\0"s})
        EXPECT_EQ(parse_address(text), std::nullopt) << text;
}

// RFC 4648, 10.
TEST(Encoding, Base64GoesBothWays) {
    for (const auto& [plain, coded] : std::initializer_list<std::pair<Bytes, Bytes>>{
             {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
        ByteBuffer out;
        append_base64(out, plain);
        EXPECT_EQ(out.view(), coded);
        EXPECT_EQ(decode_base64(coded), plain);
    }
    EXPECT_EQ(decode_base64("Zm9v!"), std::nullopt);
}

TEST(Pool, KeepsBlocksApartAndCountsThemBack) {
    Dice dice{3};
    Pool pool;
    std::vector<std::pair<ByteBuffer, std::string>> buffers;
    while (buffers.size() < 32) buffers.emplace_back(ByteBuffer{pool}, "");
    for (int round = 0; round < 3000; ++round) {
        auto& [buffer, model] = buffers[dice.below(buffers.size())];
        ASSERT_EQ(buffer.view(), model);
        const std::string more(dice.below(dice.one_in(9) ? 9000 : 90), static_cast<char>(round));
        buffer.append(more);
        model += more;
        if (!dice.one_in(4)) continue;
        buffer.release();
        model.clear();
    }
    buffers.clear();
    EXPECT_EQ(pool.bytes_in_use(), 0);
}

TEST(Pool, KeepsLittleOfAPeak) {
    constexpr std::size_t spare = 256U << 10U, wave = 4U << 20U;
    Pool pool{spare};
    for (const std::size_t size : {1000U, 100U, 20'000U}) {
        std::vector<void*> blocks(wave / size);
        for (void*& block : blocks) block = pool.allocate(size);
        for (void* block : blocks) pool.deallocate(block, size);
        EXPECT_LE(pool.idle_bytes(), spare);
    }
}

TEST(Slabs, ServeAnotherSizeOnceTheyAreEmpty) {
    constexpr std::size_t wave = 1U << 20U;
    Slabs slabs;
    std::set<std::uintptr_t> used;
    for (const std::size_t size : {1024U, 640U, 320U, 64U}) {
        Slabs::Shelf shelf;
        std::vector<void*> blocks(wave / size);
        for (void*& block : blocks) {
            block = slabs.take(shelf, size);
            used.insert(std::bit_cast<std::uintptr_t>(block) / Slabs::slab_size);
        }
        EXPECT_EQ(std::set(blocks.begin(), blocks.end()).size(), blocks.size());
        for (void* block : blocks) slabs.put_back(shelf, block);
        EXPECT_GE(slabs.idle_bytes(), wave);
        if (size == 640) slabs.give_back_idle();
    }
    EXPECT_LT(used.size() * Slabs::slab_size, wave * 9 / 8);
}

TEST(Stats, MergesLabelsThatComeInAnotherOrder) {
    Stats one;
    Stats other;
    for (const char* label : {"tls", "dns", "http"}) one.add("app_layer.tx.*", label, 1);
    for (const char* label : {"http", "ftp", "tls"}) other.add("app_layer.tx.*", label, 10);
    one.merge(other);

    std::vector<std::pair<std::string, std::uint64_t>> listed;
    for (const auto& [row, name, value] : one.entries())
        if (name.starts_with("app_layer.tx.")) listed.emplace_back(name.substr(13), value);
    EXPECT_EQ(listed, (decltype(listed){{"tls", 11}, {"dns", 1}, {"http", 11}, {"ftp", 10}}));
    EXPECT_EQ(one.named("app_layer.tx.ftp"), 10);
    EXPECT_EQ(one.named("app_layer.tx.ht"), 0);
}

TEST(ByteBuffer, ThatIsLargeHasLittleRoomToSpare) {
    ByteBuffer buffer;
    while (buffer.size() < 5'000'000) {
        buffer.append(std::string(1400, 'a'));
        if (buffer.size() < 600'000) continue;
        ASSERT_LE(buffer.capacity(), buffer.size() * 5 / 4);
    }
}

TEST(TextFile, LosesItsByteOrderMarkOrSaysWhatIsWrong) {
    using testing::HasSubstr;
    const ScratchDirectory directory;
    const auto fault = [](const std::string& path) {
        return error_of([&] { read_text_file(path, 8); });
    };
    EXPECT_EQ(read_text_file(directory.write("marked", "\xef\xbb\xbftext"), 8), "text");
    EXPECT_THAT(fault(directory.write("wide", "\xff\xfet")), HasSubstr("wide is in UTF-16"));
    EXPECT_THAT(fault(directory.write("long", "123456789")), HasSubstr("long is larger"));
    EXPECT_THAT(fault(directory.path_of("absent")), HasSubstr("absent: No such file"));
}

}  // namespace
}  // namespace hornbill
