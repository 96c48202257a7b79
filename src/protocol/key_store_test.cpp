#include "protocol/key_store.h"

#include <gtest/gtest.h>

#include <cstring>

#include "base/text.h"
#include "testing/fuzz_input.h"

namespace hornbill::key_store_test {
namespace {

using std::string;

const string random_digits(64, 'a');
const string one_random(32, '\xaa');
const string master = "CLIENT_RANDOM " + random_digits + ' ' + string(96, 'b');
const string traffic = "SERVER_TRAFFIC_SECRET_0 " + random_digits + ' ' + string(64, 'c');
const string both = master + '\n' + traffic + '\n';

string wide(const string& text, bool is_big_endian) {
    string bytes;
    for (const char c : text) bytes += is_big_endian ? string{'\0', c} : string{c, '\0'};
    return bytes;
}

template <typename Change>
string changed(string text, Change change) {
    std::ranges::transform(text, text.begin(), change);
    return text;
}

TEST(KeyLog, IsReadAsPeopleSaveItAndInAnyPieces) {
    const string logs[] = {
        both,
        "\xef\xbb\xbf" + master + "\r\n" + traffic + "\r\n",
        master + '\r' + traffic + '\r',
        "\xff\xfe" + wide(master + "\r\n" + traffic + "\r\n", false),
        "\xfe\xff" + wide(both, true),
        master + "\n\xff\xfe" + wide(traffic + '\n', false),
        string(2000, '\0') + both,
        "# SSL/TLS secrets log file\n\n  " + master + " \n#" + master + "\nEXPORTER_SECRET 0 0\n" +
            traffic + '\n',
        changed(both, to_upper),
        changed(both, to_lower),
        changed(both, [](char c) { return c == ' ' ? '\t' : c; }),
    };
    for (const string& log : logs) {
        leave_seed("keylog", log);
        for (std::size_t cut = 0; cut < log.size(); cut += 3) {
            KeyLogReader reader;
            string found;
            for (const Bytes piece : {first(log, cut), after(log, cut)})
                for (const KeyLine& line : reader.read(piece)) found += line.text();
            ASSERT_EQ(found, both) << printable(log) << " cut at " << cut;
            ASSERT_EQ(reader.bad_lines(), 0);
        }
    }
}

TEST(KeyLog, CountsTheLinesThatItCannotUse) {
    for (const string& bad : {master.substr(0, master.size() - 32), master + "bb", master + " x",
                              master.substr(0, master.size() - 1) + 'g', "X" + master,
                              "CLIENT_RANDOM " + random_digits + string(96, 'b'),
                              string{"RSA 0011223344556677 00"}, string(100'000, 'x')}) {
        KeyLogReader reader;
        EXPECT_EQ(reader.read(both + bad + '\n' + both).size(), 4);
        EXPECT_EQ(reader.bad_lines(), 1);
        EXPECT_EQ(reader.first_bad_line(), 3);
    }
}

TEST(KeyStore, GivesTheLogOfOneConnectionWithoutRepeats) {
    KeyStore elsewhere;
    elsewhere.add(master);
    KeyStore keys{&elsewhere};
    EXPECT_TRUE(keys.is_in_use(0));
    keys.add(traffic + '\n' + traffic);
    EXPECT_EQ(keys.size(), 1);
    EXPECT_EQ(keys.log_of(one_random), both);
    EXPECT_EQ(keys.log_of(string(32, 'x')), "");
}

TEST(KeyStore, ASecretCountsFromItsSerialOn) {
    KeyStore keys;
    keys.add(master, 10);
    keys.add(traffic, 20);
    EXPECT_FALSE(keys.is_in_use(9));
    Pool pool;
    KeyStore::Watch watch{pool};
    for (const auto& [serial, count] : {std::pair{9U, 0U}, {10U, 1U}, {19U, 1U}, {20U, 2U}}) {
        keys.update(watch, one_random, serial);
        EXPECT_EQ(watch.secrets.size(), count);
    }
    EXPECT_FALSE(keys.update(watch, one_random, 21));
}

TEST(KeyStore, ForgetsTheOldestWhileItGrows) {
    std::vector<KeyLine> lines(1000);
    for (std::size_t index = 0; index < lines.size(); ++index)
        std::memcpy(lines[index].random.data(), &index, sizeof index);
    KeyStore keys;
    keys.expect_more(0, 300);
    keys.add(lines);
    EXPECT_EQ(keys.forgotten(), 700);
    for (std::size_t index = 0; index < lines.size(); ++index)
        EXPECT_EQ(keys.log_of(lines[index].connection()).empty(), index < 700) << index;
}

}  // namespace
}  // namespace hornbill::key_store_test
