// qa/tests/decryption_test.py has what OpenSSL can be made to send.
#include <gtest/gtest.h>

#include "app/tls/protocol.h"
#include "protocol/key_store.h"
#include "testing/parser_rig.h"
#include "testing/tls_sealer.h"

namespace hornbill::tls::decryption {
namespace {

using enum Secret::Kind;

struct Connection13 {
    explicit Connection13(bool has_keys = true) {
        has_keys ? log_keys() : keys.expect_more(0);
        rig.client(record(22, client_hello(offers_tls13())));
        rig.server(record(22, server_hello_for(0x1301, chooses_tls13())));
    }

    void log_keys() {
        for (const auto kind : {client_handshake, server_handshake, client_traffic, server_traffic})
            keys.add(test_secret(kind).text());
    }

    const Carried& carried() const { return *rig.conversation.carried; }
    std::string said() const {
        std::string text;
        for (const auto& [direction, bytes] : carried().pieces)
            (text += direction == Direction::to_server ? '>' : '<') += bytes.view();
        return text;
    }

    KeyStore keys;
    ParserRig rig{protocol, {.demand = {.keys = &keys}}};
    Sealer client{client_traffic}, server{server_traffic};
};

TEST(TlsDecryption, TakesRecordsThatAreCutAnywherePaddedOrEmpty) {
    Sealer client{client_traffic};
    std::string sent = client.seal(23, "one", 40);
    sent += client.seal(23, "");
    sent += client.seal(22, message(24, big_endian(0, 1)));
    client.update_keys();
    sent += client.seal(23, std::string{"two\0", 4});
    for (std::size_t cut = 0; cut < sent.size(); ++cut) {
        Connection13 connection;
        connection.rig.client(sent.substr(0, cut)).client(sent.substr(cut));
        ASSERT_EQ(connection.said(), (std::string{">one>two\0", 9})) << cut;
    }
}

TEST(TlsDecryption, RefusesARecordWithAnyByteChangedOrSentTwice) {
    Sealer client{client_traffic};
    const std::string one = client.seal(23, "one");
    const std::string two = client.seal(23, "two");
    for (std::size_t at = 0; at < two.size(); ++at) {
        std::string forged = two;
        forged[at] = static_cast<char>(forged[at] ^ 1);
        Connection13 connection;
        connection.rig.client(one + forged).close();
        EXPECT_EQ(connection.said(), ">one") << at;
    }
    Connection13 connection;
    connection.rig.client(one + one + two);
    EXPECT_EQ(connection.said(), ">one");
    EXPECT_EQ(connection.carried().failure, row_of("unseen.decryption.bad_record"));
}

TEST(TlsDecryption, HeldRecordsKeepTheirOrder) {
    Connection13 connection{false};
    connection.rig.client(connection.client.seal(23, "a")).server(connection.server.seal(23, "b"));
    connection.rig.client(connection.client.seal(23, "c"));
    EXPECT_TRUE(connection.carried().is_waiting);
    connection.log_keys();
    connection.rig.close();
    EXPECT_EQ(connection.said(), ">a<b>c");
    EXPECT_EQ(connection.carried().failure, nullptr);
}

TEST(TlsDecryption, HoldsAMebibyteAtMost) {
    Connection13 connection{false};
    for (int count = 0; count < 70; ++count)
        connection.rig.server(connection.server.seal(23, std::string(16'000, 'x')));
    connection.log_keys();
    connection.rig.close();
    EXPECT_EQ(connection.carried().pieces.size(), 65);
    EXPECT_EQ(connection.carried().failure, row_of("unseen.decryption.late_key"));
}

TEST(TlsDecryption, ReadsCompressedCertificates) {
    const std::string list = '\0' + sized(3, sized(3, TestCertificate{}.encoded()) + sized(2, ""));
    const auto little_endian = [](std::size_t value, std::size_t size) {
        std::string bytes = big_endian(value, size);
        std::ranges::reverse(bytes);
        return bytes;
    };
    const std::size_t size = list.size();
    // Each as one block that is merely stored. The checksum of zlib would follow.
    const std::string zlib =
        "\x78\x01\x01" + little_endian(size, 2) + little_endian(size ^ 0xffffU, 2) + list;
    const std::string brotli = little_endian((size - 1) << 4U | 1U << 20U, 3) + list + '\3';
    const std::string zstd =
        "\x28\xb5\x2f\xfd" + big_endian(0, 2) + little_endian(size << 3U | 1U, 3) + list;
    for (unsigned algorithm = 0; const std::string& packed : {zlib, brotli, zstd}) {
        Connection13 connection;
        const std::string body =
            big_endian(++algorithm, 2) + big_endian(size, 3) + sized(3, packed);
        connection.rig.server(Sealer{server_handshake}.seal(22, message(25, body)));
        EXPECT_EQ(connection.rig.buffer("tls.cert_subject", Direction::to_client),
                  std::vector<std::string>{"CN=a.test"})
            << algorithm;
    }
}

}  // namespace
}  // namespace hornbill::tls::decryption
