// For tests: a short, well-formed exchange in each protocol that has keywords. Within one, no two
// fields have the same value, so that a keyword which reads the wrong field is found out.
#pragma once

#include <string>
#include <vector>

#include "testing/ber_builder.h"
#include "testing/dns_builder.h"
#include "testing/industrial_builder.h"
#include "testing/smb_builder.h"
#include "testing/tls_builder.h"
#include "testing/traffic.h"
#include "testing/wire_builder.h"

namespace hornbill::sample {

using namespace std::string_literals;
using hornbill::wire::bytes, hornbill::wire::counted, hornbill::wire::number, hornbill::wire::zeros;
using Turns = std::initializer_list<std::string>;

// The turns alternate, starting with the client's. An empty one is a bare acknowledgement.
inline Traffic over_tcp(std::uint16_t port, Turns turns, std::uint16_t from = 40000) {
    TcpConversation tcp{{}, {.source_port = from, .destination_port = port}};
    Direction direction = Direction::to_client;
    for (const std::string& turn : turns) tcp.send(direction = opposite(direction), turn);
    return tcp.send(opposite(direction), "").close();
}

inline Traffic over_udp(std::uint16_t port, Turns turns) {
    Traffic traffic;
    for (const std::string& turn : turns)
        traffic.send(traffic.frames.size() % 2 == 0
                         ? build::udp({}, {40000, port, turn})
                         : build::udp(build::Ip{}.reversed(), {port, 40000, turn}));
    return traffic;
}

// Each is told apart by its time to live.
inline Traffic packets() {
    using namespace build;
    const auto v6 = [](std::uint8_t ttl) { return Ip{"fd00::1", "fd00::2", ttl}; };
    const auto corrupted = [](std::string datagram, std::size_t at) {
        ++datagram.at(at);
        return datagram;
    };
    const std::string call = "xid." + be32(0) + be32(2) + be32(100003) + be32(3) + be32(6);
    return Traffic{}
        .send(udp({.ttl = 1, .tos = 8, .id = 7, .dont_fragment = true, .options = "\7\3\4\0"s},
                  {1, 7, "abc"}),
              {{5, 6}})
        .send(tcp(
            {.ttl = 2},
            {.sequence = 11, .acknowledgement = 12, .window = 13, .options = "\2\4\2\x18\3\3\x0e"}))
        .send(icmp({.ttl = 3}, {8, 1, 21, 22}))
        .send(icmp(v6(4), {2, 0, 0, 1280}))
        .send(fragment({.ttl = 5}, {.offset = 16, .content = "12345678"}))
        .send(udp({"10.0.0.2", "10.0.0.2", 6}, {2, 7, call}))
        .send(udp(v6(7), {3, 7}))
        .send(tcp(v6(8), {}))
        .send(corrupted(udp({.ttl = 9}, {4, 7}), 10))
        .send(datagram({.ttl = 10}, ip_protocol::udp, "1234"));
}

inline Traffic datagram() {
    return Traffic{}.udp(
        "\x04\x03"
        "abc-Def=Zm9v");
}

// In the end, the client sends an acknowledgement of what the server never sent.
inline Traffic connection() {
    return TcpConversation{}
        .client("GET / HTTP/1.1\r\n\r\n")
        .server()
        .wait(5)
        .client()
        .edit_last([](build::Tcp& tcp) { tcp.acknowledgement += 1'000'000; });
}

inline Traffic http() {
    const auto field = [](const std::string& name, std::string_view hex) {
        return name + ": " + decode_hex(hex).value() + "\r\n";
    };
    return over_tcp(
        80,
        {"POST /a%20b HTTP/1.1\r\nHost: WWW.Shop.co.uk:81\r\nUser-Agent: my  agent\r\n"
         "Cookie: id=1\r\nAccept: text/css\r\nAccept-Encoding: br\r\nAccept-Language: sv\r\n"
         "Referer: Zm9v\r\nConnection: close\r\nContent-Length: 23\r\n\r\n" +
             decode_hex("1f8b08000000000000034b4c4a0600c241243503000000").value(),
         "HTTP/1.0 201 Made\r\nServer: daemon\r\nLocation: /new\r\nContent-Type: text/plain\r\n" +
             field("ETag", "789c4b4c4a0600024d0127") +
             "Content-Disposition: attachment; filename=note.txt\r\nContent-Length: 13\r\n\r\n"
             "Hello, world\n"});
}

inline Traffic http2() {
    const auto frame = [](std::uint8_t type, std::uint8_t flags, unsigned stream,
                          const std::string& payload) {
        return counted(payload, 3).insert(3, bytes({type, flags}) + number(stream, 4));
    };
    // A new table size of 9, GET, http, / and a field.
    const std::string block = "\x29\x82\x86\x84\0"s + counted("x-key", 1) + counted("value", 1);
    return over_tcp(
        80, {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, number(3, 2) + number(100, 4)) +
                 frame(8, 0, 0, number(5000, 4)) + frame(2, 0, 1, zeros(4) + "\x0f") +
                 frame(1, 5, 1, block),
             frame(4, 0, 0, "") + frame(3, 0, 1, number(8, 4))});
}

// The frame is that of RFC 6455, section 5.7.
inline Traffic websocket() {
    const std::string upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
    return over_tcp(80, {"GET / HTTP/1.1\r\nHost: a\r\n" + upgrade,
                         "HTTP/1.1 101 Switching Protocols\r\n" + upgrade, "", "",
                         "\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58"});
}

inline Traffic tls_handshake(const std::string& name = "a.test", std::uint16_t from = 40000) {
    using namespace tls;
    const std::string extensions = sni("www.test") + extension(10, sized(2, code_list({29}))) +
                                   extension(13, sized(2, code_list({0x0403}))) +
                                   extension(16, sized(2, sized(1, "h2")));
    const std::string certificate = TestCertificate{.subject = common_name(name)}.encoded();
    return over_tcp(443,
                    {record(22, client_hello(extensions)),
                     record(22, server_hello() + certificates({certificate}) + message(14, ""))},
                    from);
}

// The second comes after the certificates have expired.
inline Traffic tls_handshakes() {
    constexpr std::int64_t seven_years = 7L * 365 * 24 * 3600;
    return tls_handshake().wait(seven_years).then(tls_handshake("late.test", 40001));
}

inline Traffic ssh() {
    std::string offer = bytes({0, 20}) + zeros(16);
    for (const char* list :
         {"kex", "host", "enc-c", "enc-s", "mac-c", "mac-s", "zip-c", "zip-s", "", ""})
        offer += counted(list, 4);
    const std::string keys = counted(offer + zeros(5), 4) + counted(bytes({0, 21}) + zeros(4), 4);
    return over_tcp(22, {"SSH-2.0-PuTTY comment\r\n", "SSH-2.0-OpenSSH_9.2\r\n", keys, keys});
}

inline Traffic smtp() {
    const std::string mail =
        "Received: by relay\r\nFrom: Ann\r\nTo: Bob\r\nCc: Cleo\r\nSubject: Lunch\r\n"
        "Date: Monday\r\nMessage-ID: <1@a.test>\r\nX-Mailer: Pigeon\r\n"
        "Content-Type: text/plain\r\n\r\nSee http://menu.test/today for more\r\n.\r\n";
    return over_tcp(
        25, {"", "220 mail.test\r\n", "EHLO pc.test\r\n", "250 mail.test\r\n",
             "MAIL FROM:<ann@a.test>\r\n", "250 ok\r\n", "RCPT TO:<bob@b.test>\r\n", "250 ok\r\n",
             "DATA\r\n", "354 go on\r\n", mail, "250 ok\r\n", "QUIT\r\n", "221 bye\r\n"});
}

// The data connection comes just after RETR.
inline Traffic ftp() {
    Traffic control =
        over_tcp(21, {"", "220 ready\r\n", "USER ann\r\n", "230 Welcome\r\n",
                      "PORT 10,0,0,1,4,1\r\n", "200 fine\r\n", "PORT 10,0,0,9,4,2\r\n",
                      "500 no\r\n", "PASV\r\n", "227 Entering Passive Mode (192,0,2,1,19,136)\r\n",
                      "RETR a.txt\r\n", "150 sending\r\n"});
    const Traffic data = over_tcp(5000, {"", "content"}, 40001);
    control.frames.insert(control.frames.end() - 3, data.frames.begin(), data.frames.end());
    return control;
}

inline Traffic smb() {
    using namespace smb::wire;
    namespace rpc = dcerpc::wire;
    const Traffic disk = over_tcp(445, {two::negotiate(), two::negotiated(65536),
                                        two::session_setup(ntlm_authenticate("SALES", "ann")),
                                        two::reply(smb::Command2::session_setup, 1, zeros(6)),
                                        two::connect(R"(\\pc\docs)"), two::connected(false)});
    return Traffic{disk}.then(over_tcp(
        445,
        {two::negotiate(), two::negotiated(65536), two::connect(R"(\\pc\IPC$)"),
         two::connected(true), two::create("svcctl"), two::created(), two::transceive(rpc::bind()),
         two::transceived(rpc::bind_ack()), two::transceive(rpc::request(2, 7, "stub")),
         two::transceived(rpc::response(2, "result"))},
        40001));
}

inline Traffic names(std::uint16_t port) {
    using namespace dns;
    const std::string address = bytes({192, 0, 2, 9});
    return over_udp(
        port,
        {MessageBuilder{0}.ask(wire_name("asked.test")).datagram(),
         MessageBuilder{0x8003}
             .ask(wire_name("asked.test"))
             .add(Section::answers, wire_name("answer.test"), Type::cname, wire_name("alias.test"))
             .add(Section::answers, wire_name("answer.test"), Type::a, bytes({192, 0, 2, 8}))
             .add(Section::authorities, wire_name("zone.test"), Type::a, address)
             .add(Section::additionals, wire_name("extra.test"), Type::a, address)
             .datagram()});
}

// READLINK of version 3, which fails.
inline Traffic nfs() {
    const auto words = [](std::initializer_list<unsigned> values) {
        std::string all;
        for (const unsigned value : values) all += number(value, 4);
        return all;
    };
    const std::string credentials =
        counted(words({0}) + counted("host", 4) + words({10, 20, 0}), 4);
    return over_udp(
        2049, {words({1, 0, 2, 100003, 3, 5, 1}) + credentials + words({0, 0}) + counted("file", 4),
               words({1, 1, 0, 0, 0, 0, 2, 0})});
}

// A ticket, and an error.
inline Traffic krb5() {
    using ber::element, ber::sequence_of, ber::tagged;
    const auto integer = [](unsigned tag, int value) { return tagged(tag, ber::number(value)); };
    const auto realm = [](unsigned tag) { return tagged(tag, element(27, "TEST")); };
    const auto principal = [&](unsigned tag, const std::string& name) {
        return tagged(tag, sequence_of(integer(0, 1) + tagged(1, sequence_of(element(27, name)))));
    };
    const auto encrypted = [&](unsigned tag, int type) {
        return tagged(tag, sequence_of(integer(0, type) + tagged(2, ber::octets("x"))));
    };
    const auto application = [](unsigned tag, const std::string& fields) {
        return element(0x60 + tag, sequence_of(fields));
    };
    const std::string request = application(
        10, integer(1, 5) + integer(2, 10) +
                tagged(4, sequence_of(tagged(0, element(3, zeros(5))) + principal(1, "ann") +
                                      realm(2) + principal(3, "cifs") + integer(7, 1) +
                                      tagged(8, sequence_of(ber::number(18))))));
    const std::string ticket =
        application(1, integer(0, 5) + realm(1) + principal(2, "cifs") + encrypted(3, 23));
    return over_udp(
        88, {request,
             application(11, integer(0, 5) + integer(1, 11) + realm(3) + principal(4, "ann") +
                                 tagged(5, ticket) + encrypted(6, 18)),
             request,
             application(30, integer(0, 5) + integer(1, 30) +
                                 tagged(4, element(24, "20300101000000Z")) + integer(5, 0) +
                                 integer(6, 6) + realm(9) + principal(10, "cifs"))});
}

// A search that finds one entry before it reaches a limit.
inline Traffic ldap() {
    using ber::element, ber::octets, ber::sequence_of;
    const auto message = [](unsigned operation, const std::string& fields) {
        return sequence_of(ber::number(1) + element(0x60 + operation, fields));
    };
    return over_tcp(
        389, {message(3, octets("dc=test") + ber::number(2, 10) + ber::number(0, 10) +
                             ber::number(1) + ber::number(30) + element(1, zeros(1)) +
                             element(0x87, "uid") + sequence_of(octets("mail"))),
              message(4, octets("cn=ann") + sequence_of(sequence_of(
                                                octets("phone") + element(0x31, octets("555"))))) +
                  message(5, ber::number(4, 10) + octets("") + octets("too many"))});
}

inline Traffic rfb() {
    const std::string version = "RFB 003.008\n";
    const std::string screen = number(640, 2) + number(480, 2) + bytes({32, 24}) + zeros(14);
    return over_tcp(5900, {"", version, version, "\1\2", "\2", std::string(16, 'A'),
                           std::string(16, 'B'), zeros(4), "\1", screen + counted("desk", 4)});
}

inline Traffic sip() {
    const std::string session =
        "v=0\r\no=ann 1 2 IN IP4 10.0.0.1\r\ns=Call\r\ni=Weekly\r\nu=http://a.test/\r\n"
        "e=ann@a.test\r\np=+1 555\r\nc=IN IP4 10.0.0.2\r\nb=AS:64\r\nt=3 4\r\nr=7d 1h 0\r\n"
        "z=5 -1h\r\nk=prompt\r\na=sendrecv\r\nm=audio 5004 RTP/AVP 0\r\ni=Voice\r\n"
        "c=IN IP4 10.0.0.3\r\nk=clear:word\r\n";
    return over_udp(
        5060,
        {"INVITE sip:bob@b.test SIP/2.0\r\nVia: SIP/2.0/UDP pc.test\r\nFrom: Ann\r\nTo: Bob\r\n"
         "User-Agent: Phone\r\nContent-Type: application/sdp\r\nContent-Length: " +
             std::to_string(session.size()) + "\r\n\r\n" + session,
         "SIP/2.0 486 Busy Here\r\nContent-Length: 0\r\n\r\n"});
}

inline Traffic plant() {
    using namespace industrial;
    return over_tcp(502, {modbus_message("06 0063 0007"), modbus_message("06 0063 0007")})
        .then(over_tcp(20000, {dnp3_request("01 3c0206"), dnp3_response("", "1000")}))
        .then(over_tcp(
            44818, {enip_message(0x63), enip_identity(), enip_message(4), enip_service(),
                    unconnected_cip("0e03 20f5 2406 3007"), unconnected_cip("8e00 0801 0901")}));
}

inline Traffic mqtt() {
    const auto text = [](const std::string& content) { return counted(content, 2); };
    const auto packet = [](std::uint8_t head, const std::string& body) {
        return bytes({head}) + counted(body, 1);
    };
    return over_tcp(
        1883, {packet(0x10, text("MQTT") + bytes({4, 0xc4, 0, 60}) + text("lamp") + text("last") +
                                text("bye") + text("ann") + text("secret")),
               packet(0x20, bytes({1, 0})), packet(0x33, text("news") + number(1, 2) + "hello"),
               packet(0x40, number(1, 2)), packet(0x82, number(2, 2) + text("wanted") + "\1"),
               packet(0x90, number(2, 2) + "\1"), packet(0xa2, number(3, 2) + text("dropped")),
               packet(0xb0, number(3, 2))});
}

inline Traffic pgsql() {
    const auto sized = [](const std::string& body) { return number(body.size() + 4, 4) + body; };
    const std::string ready = 'Z' + sized("I");
    return over_tcp(5432,
                    {sized(number(0x30000, 4) + "user\0ann\0\0"s), 'R' + sized(zeros(4)) + ready,
                     'Q' + sized("SELECT 7\0"s), 'C' + sized("SELECT 1\0"s) + ready});
}

// Google's version, whose hello is in the clear.
inline Traffic quic() {
    const std::string hello = "CHLO\2\0\0\0SNI\0\6\0\0\0UAID\x0a\0\0\0a.testcurl"s;
    return over_udp(443, {"\xc3Q046\x50"
                          "conn. id" +
                          number(1, 4) + std::string(12, 'h') + "\xa0\1" + counted(hello, 2)});
}

inline Traffic dhcp() {
    const auto seconds = [](std::uint8_t code, unsigned value) {
        return bytes({code, 4}) + number(value, 4);
    };
    const auto message = [](std::uint8_t operation, const std::string& options) {
        return bytes({operation, 1, 6, 0}) + zeros(232) + number(0x63825363, 4) + options + '\xff';
    };
    return over_udp(
        67, {message(1, bytes({53, 1, 3})), message(2, bytes({53, 1, 5}) + seconds(51, 3600) +
                                                           seconds(58, 1800) + seconds(59, 3000))});
}

// The start of a main mode, in which AES is offered and chosen.
inline Traffic ike() {
    const auto payload = [](std::uint8_t next, const std::string& body) {
        return bytes({next, 0}) + number(body.size() + 4, 2) + body;
    };
    const auto message = [](unsigned responder, std::uint8_t first, const std::string& payloads) {
        return number(0xab, 8) + number(responder, 8) + bytes({first, 0x10, 2, 0}) + zeros(4) +
               number(28 + payloads.size(), 4) + payloads;
    };
    const std::string association =
        number(1, 4) + number(1, 4) +
        payload(0, bytes({1, 1, 0, 1}) + payload(0, bytes({1, 1, 0, 0, 0x80, 1, 0, 7})));
    return over_udp(500, {message(0, 1, payload(13, association) + payload(0, "\xca\xfe")),
                          message(0xcd, 1, payload(0, association)),
                          message(0xcd, 4, payload(10, "key") + payload(0, "nonce"))});
}

// A trap of version 1, and from another port a request of version 3.
inline Traffic snmp() {
    using ber::element, ber::octets, ber::sequence_of, ber::tagged;
    const auto n = [](int value) { return ber::number(value); };
    const std::string trap = tagged(4, element(6, "\x2b\x07") + element(0x40, "\1\2\3\4") + n(2) +
                                           n(0) + ber::number(7, 0x43) + sequence_of(""));
    const std::string user =
        sequence_of(octets("engine") + n(1) + n(2) + octets("ann") + octets("") + octets(""));
    const std::string get = sequence_of(octets("engine") + octets("") +
                                        tagged(0, n(9) + n(0) + n(0) + sequence_of("")));
    return over_udp(162, {sequence_of(n(0) + octets("public") + trap)})
        .then(over_udp(161, {sequence_of(n(3) + sequence_of(n(1) + n(1500) + octets("\4") + n(3)) +
                                         octets(user) + get)}));
}

inline Traffic ntp() {
    return over_udp(123, {bytes({(4 * 8) + 3, 2}) + zeros(10) + "LOCL" + zeros(32)});
}

// A MaxMind database of one node: addresses below 128.0.0.0 are in Sweden, the rest nowhere.
inline std::string one_country_database() {
    const auto text = [](const std::string& s) { return static_cast<char>(0x40 + s.size()) + s; };
    const std::string tree{0, 0, 17, 0, 0, 1};
    const std::string separator(16, '\0');
    const std::string data = "\xe1" + text("country") + "\xe1" + text("iso_code") + text("SE");
    const std::string metadata =
        "\xab\xcd\xefMaxMind.com\xe9" + text("node_count") + "\xc1\x01" + text("record_size") +
        "\xa1\x18" + text("ip_version") + "\xa1\x04" + text("database_type") + text("test") +
        text("languages") + std::string{0, 4} + text("binary_format_major_version") + "\xa1\x02" +
        text("binary_format_minor_version") + "\xa0" + text("build_epoch") + "\x01\x02\x01" +
        text("description") + "\xe0";
    return tree + separator + data + metadata;
}

}  // namespace hornbill::sample
