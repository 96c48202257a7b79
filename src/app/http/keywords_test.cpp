// What rules and logs see of an exchange.
#include <gmock/gmock.h>

#include "app/http/protocol.h"
#include "app/http/settings.h"
#include "base/text.h"
#include "testing/parser_rig.h"

namespace hornbill::http {
namespace {

using enum Direction;
using Instances = std::vector<std::string>;

constexpr Bytes sample_request =
    "GET /a/../b%41 c?q=%42 HTTP/1.1\r\nHost: Example.COM:8080\r\nCookie: a=1\r\n"
    "Accept:  x,\r\n\ty \r\ncookie: b=2\r\nUser-Agent:\r\n\r\n";
constexpr Bytes sample_response =
    "HTTP/1.0 206 Some of it\r\nSet-Cookie: c\r\nContent-Type: text/plain; x\r\n"
    " Content-Range: bytes 1-2/*\r\nContent-Length: 2\r\n\r\na\x01";

ParserRig::Options configured(const std::string& settings) {
    return {.section = "libhtp: {default-config: {" + settings + "}}"};
}

TEST(HttpBuffers, HoldTheirPartOfTheMessage) {
    const std::vector<std::tuple<Bytes, Direction, Instances>> rows{
        {"http.method", to_server, {"GET"}},
        {"http.uri", to_server, {"/bA c?q=B"}},
        {"http.uri.raw", to_server, {"/a/../b%41 c?q=%42"}},
        {"http.request_line", to_server, {"GET /a/../b%41 c?q=%42 HTTP/1.1"}},
        {"http.response_line", to_client, {"HTTP/1.0 206 Some of it"}},
        {"http.protocol", to_client, {"HTTP/1.0"}},
        {"http.host", to_server, {"example.com"}},
        {"http.host.raw", to_server, {"Example.COM:8080"}},
        {"http.cookie", to_server, {"a=1, b=2"}},
        {"http.cookie", to_client, {"c"}},
        {"http.accept", to_server, {"x,\ty"}},
        {"http.user_agent", to_server, {""}},
        {"http.referer", to_server, {}},
        {"http.header", to_server, {"Host: Example.COM:8080\r\nAccept: x,\ty\r\nUser-Agent: \r\n"}},
        {"http.header.raw", to_server, {std::string{cut(sample_request, '\n').after}}},
        {"http.header_names", to_server, {"\r\nHost\r\nCookie\r\nAccept\r\nUser-Agent\r\n\r\n"}},
        {"http.start",
         to_server,
         {"GET /a/../b%41 c?q=%42 HTTP/1.1\r\nHost: Example.COM:8080\r\nCookie: a=1, b=2\r\n"
          "Accept: x,\ty\r\nUser-Agent: \r\n\r\n"}},
        {"http.response_header",
         to_client,
         {"Set-Cookie: c", "Content-Type: text/plain; x", "Content-Range: bytes 1-2/*",
          "Content-Length: 2"}},
        {"http.stat_code", to_client, {"206"}},
        {"http.stat_msg", to_client, {"Some of it"}},
    };
    for (std::size_t at = 0; at < sample_request.size(); ++at) {
        ParserRig rig{protocol};
        rig.client(first(sample_request, at)).client(after(sample_request, at));
        rig.server(first(sample_response, at)).server(after(sample_response, at));
        for (const auto& [name, direction, expected] : rows)
            ASSERT_EQ(rig.buffer(name, direction), expected) << name << ", cut at " << at;
    }
}

TEST(HttpBuffers, WaitForWhatCouldStillChange) {
    ParserRig rig{protocol};
    rig.client("GET / HTTP/1.1\r\nAccept: a\r\n");
    EXPECT_EQ(rig.buffer("http.accept", to_server), Instances{});
    rig.client("H");
    EXPECT_EQ(rig.buffer("http.accept", to_server), Instances{"a"});
    EXPECT_EQ(rig.buffer("http.header", to_server), Instances{});
}

TEST(HttpUri, IsNormalisedAsConfigured) {
    const std::string ids = "personality: IDS";
    const std::vector<std::tuple<std::string, std::string, std::string>> rows{
        {ids, "/a//b\\c%2fd/./e/%2e%2e/F", "/a/b/c/d/F"},
        {ids, "/../../a/b/..", "/a"},
        {ids, "/a/.../..b/", "/a/.../..b/"},
        {ids, "/%u0041%u2215%uff42%u4e00", "/A/b?"},
        {ids, "/a%c0%afb%ff%e2%82x", "/a/b??x"},
        {ids, "/%zz%4?a+%2b%u0043//../#%41", "/%zz%4?a++C//../#A"},
        {ids, "http://u:p@Host:81/a@b", "/a@b"},
        {"uri-include-all: yes", "HTTP://u%41@Host.:81/a", "http://uA:@host/a"},
        {"", "/a//b\\c%2fd%u0041", "/a//b\\c%2fd%u0041"},
        {"personality: Apache_2", "/a//b%2f", "/a/b%2f"},
        {"double-decode-path: yes", "/%2541?%2541", "/A?%41"},
        {"double-decode-query: yes", "/%2541?%2541", "/%41?A"},
        {"query-plusspace-decode: yes", "/a+b?c+d", "/a+b?c d"},
        {"path-convert-lowercase: yes", "/A?B", "/a?B"},
        {"path-nul-encoded-terminates: yes", "/a%00b", "/a"},
        {"path-url-encoding-invalid-handling: remove_percent", "/%zz%", "/zz"},
        {"path-url-encoding-invalid-handling: decode_invalid", "/%4g", "/P"},
        {ids + ", path-bestfit-replacement-char: _", "/%u4e00", "/_"},
    };
    for (const auto& [settings, sent, expected] : rows) {
        ParserRig rig{protocol, configured(settings)};
        rig.client("GET " + sent + " HTTP/1.1\r\n");
        EXPECT_EQ(rig.buffer("http.uri", to_server), Instances{expected}) << sent;
    }
}

TEST(HttpUri, LengthIsOfEitherForm) {
    ParserRig rig{protocol};
    rig.client("GET /%41 HTTP/1.1\r\n");
    EXPECT_TRUE(rig.holds("urilen", "2", to_server));
    EXPECT_TRUE(rig.holds("urilen", "3<>5, raw", to_server));
    EXPECT_FALSE(rig.holds("urilen", ">2,norm", to_server));
    EXPECT_THROW(rig.holds("urilen", "2,cooked", to_server), Error);
}

TEST(HttpSettings, LongestPrefixChoosesTheGroup) {
    const Config config{R"(libhtp:
  default-config: {max-tx: 1}
  server-config:
    - wide: {address: [10.0.0.0/8, "2001:db8::/32"], max-tx: 2}
    - narrow: {address: [10.1.2.3], max-tx: 3})"};
    const ServerTable servers{config.root(), {}};
    const std::vector<std::pair<Bytes, unsigned>> rows{
        {"11.0.0.0", 1}, {"10.255.0.1", 2}, {"2001:db8:ffff::1", 2}, {"10.1.2.3", 3}};
    for (const auto& [address, expected] : rows)
        EXPECT_EQ(servers.settings_for(*parse_address(address)).most_transactions, expected);
}

TEST(HttpSettings, BadValuesAreRefused) {
    for (const char* yaml : {"libhtp: {default-config: {personality: nginx}}",
                             "libhtp: {default-config: {meta-field-limit: 0}}",
                             "libhtp: {server-config: [{a: {address: [10.0.0.0/33]}}]}"})
        EXPECT_THROW((ServerTable{Config{yaml}.root(), {}}), Error) << yaml;
}

TEST(HttpRecord, FollowsItsOptions) {
    const std::string basics =
        R"({"tx_id":0,"http":{"hostname":"example.com","http_port":8080,)"
        R"("url":"/a/../b%41 c?q=%42","http_user_agent":"","http_content_type":"text/plain",)"
        R"("content_range":{"raw":"bytes 1-2/*","start":1,"end":2})";
    const std::vector<std::pair<Bytes, std::string>> rows{
        {"", ""},
        {"extended: yes", R"(,"http_method":"GET","protocol":"HTTP/1.1","status":206,"length":2)"},
        {"custom: [set_cookie, Via]", R"(,"response_headers":[{"name":"Set-Cookie","value":"c"}])"},
        {"dump-all-headers: request",
         R"(,"request_headers":[{"name":"Host","value":"Example.COM:8080"},)"
         R"({"name":"Cookie","value":"a=1, b=2"},{"name":"Accept","value":"x,\ty"},)"
         R"({"name":"User-Agent","value":""}])"},
    };
    ParserRig rig{protocol};
    rig.client(sample_request).server(sample_response);
    for (const auto& [options, more] : rows)
        EXPECT_EQ(rig.records(options), basics + more + "}}\n");
}

TEST(HttpRecord, AlertShowsBodies) {
    ParserRig rig{protocol, {.demand = {.alerts_show_bodies = true}}};
    rig.client("PUT / HTTP/1.0\r\nContent-Length: 2\r\n\r\nup").server(sample_response);
    ByteBuffer text;
    JsonWriter json{text};
    const Config options{"{http-body: yes, http-body-printable: yes}"};
    protocol.make_describer(options.root())(json, rig.transaction());
    EXPECT_THAT(std::string{text.view()},
                testing::HasSubstr(
                    R"("http_request_body_printable":"up","http_response_body_printable":"a.",)"
                    R"("http_request_body":"dXA=","http_response_body":"YQE=")"));
}

}  // namespace
}  // namespace hornbill::http
