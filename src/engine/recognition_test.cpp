// Telling protocols apart, and what one side's odd bytes leave of the other's.
#include "testing/tcp_cases.h"
#include "testing/tls_builder.h"

namespace hornbill {
namespace {

using namespace tcp_cases;

TEST(Recognition, TheWholeLineTellsProtocolsThatShareAVerb) {
    struct Row {
        std::string line, over_tcp, over_udp;
    };
    for (const auto& [line, over_tcp, over_udp] : std::initializer_list<Row>{
             {"OPTIONS sip:100@pbx.test SIP/2.0", "sip", "sip"},
             {"OPTIONS * HTTP/1.1", "http", "failed"},
             {"OPTIONS rtsp://camera.test RTSP/1.0", "http", "failed"},
             {"UPDATE urn:service:sos SIP/2.0", "sip", "sip"},
             {"SUBSCRIBE sip:bob@a.test SIP/2.0", "sip", "sip"},
             {"SUBSCRIBE /events HTTP/1.1", "http", "failed"},
             {"NOTIFY * HTTP/1.1", "http", "failed"},
             {"SUBSCRIBE news", "failed", "failed"},
             {"INFO", "failed", "failed"},
             {"PUBLISH news hello", "failed", "failed"},
             {"GET key", "failed", "failed"},
             {"GET a/b", "failed", "failed"},
             {"get /key", "failed", "failed"},
             {"get /key http/1.1", "http", "failed"},
             {"GET /key", "http", "failed"},
             {"CONNECT {\"user\":\"a/b\"}", "failed", "failed"},
             {"CONNECT a.test:443 HTTP/1.1", "http", "failed"},
         }) {
        const std::string message = line + "\r\n\r\n";
        const Traffic traffic = Traffic{}.udp(message).then(
            Tcp{}.client(message).server(over_tcp == "sip" ? "" : "?\n"));
        const Inspection result = inspect("", traffic, {"simulate-ips: yes"});
        EXPECT_EQ(result.column("flow", "app_proto"), over_udp + ' ' + over_tcp) << line;
        EXPECT_EQ(result.stats["ips.blocked"], 0) << line;
    }
}

TEST(Recognition, OneSidesOddBytesDoNotHideTheOther) {
    const std::string refusal = "HTTP/1.1 400 Bad Request\r\nContent-Length: 2\r\n\r\nno";
    const auto expect_one_alert = [](std::string_view rule, Tcp tcp, std::string_view name) {
        EXPECT_EQ(inspect(rule, tcp.close()).column("alert", "alert.signature_id"), "1") << name;
    };
    for (const std::string& junk : {std::string{"help\r\n"}, std::string{"{\"id\":1}"},
                                    std::string(20000, '\x01'), std::string{"a b c\r\n\r\n"}})
        expect_one_alert(R"(alert http any any -> any any (http.stat_code; content:"400";))",
                         Tcp{}.client(junk).server(refusal), first(junk, 9));
    for (const std::string& greeting :
         {std::string{"Staff only\r\nSSH-2.0-Gate\r\n"}, std::string{"Too many connections\r\n"},
          std::string(20000, '\x01')})
        expect_one_alert(R"(alert ssh any any -> any any (ssh.software; content:"Kite";))",
                         Tcp{}.server(greeting).client("SSH-2.0-Kite\r\n"), first(greeting, 9));
    expect_one_alert(
        R"(alert ssh any any -> any any (ssh.software; content:"Gate";))",
        Tcp{}.server("Staff only\r\n").client("SSH-2.0-Kite\r\n").server("SSH-2.0-Gate\r\n"),
        "BannerAfterANotice");
    expect_one_alert(
        R"(alert tls any any -> any any (tls.sni; content:"a.test";))",
        Tcp{}.server("Ready\r\n").client(tls::record(22, tls::client_hello(tls::sni("a.test")))),
        "GreetingBeforeTls");
}

}  // namespace
}  // namespace hornbill
