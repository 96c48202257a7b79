// What each function of the `suricata.*` libraries returns.
#ifdef HAVE_LUA

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "testing/engine_rig.h"
#include "testing/industrial_builder.h"
#include "testing/samples.h"

namespace hornbill::lua {
namespace {

// Each expression, and its values with spaces between them.
using Expressions = std::vector<std::pair<std::string, std::string>>;

// They are evaluated by an output on its last call, with the library as `lib` and its object as
// `x`.
void expect_values(std::string_view library, std::string_view needs, const Traffic& traffic,
                   const Expressions& expressions, const std::string& yaml = "") {
    std::string script = fmt::format(R"(
        local lib = require("suricata.{}")
        function init() (lib.enable_ja3 or lib.enable_hassh or os.time)() return {} end
        function setup() end
        function deinit() end
        local function show(value)
            if type(value) ~= "table" then return (tostring(value):gsub("\r\n", "~")) end
            local parts = {{}}
            for key, each in pairs(value) do parts[#parts + 1] = key .. "=" .. show(each) end
            return "{{" .. table.concat(parts, ",") .. "}}"
        end
        local function line(ok, ...)
            local parts = table.pack(...)
            for place = 1, parts.n do parts[place] = show(parts[place]) end
            return (ok and table.concat(parts, " ") or "fails") .. "\n"
        end
        function log()
            local x = (lib.get_tx or lib.get or lib.get_file or lib.get_rule or os.time)()
            local out <close> = io.open(require("suricata.config").log_path() .. "/out", "w")
        )",
                                     library, needs);
    for (const auto& [expression, values] : expressions)
        script += fmt::format("out:write(line(pcall(function() return {} end)))\n", expression);
    const Inspection result =
        inspect(R"(drop udp any any -> any any (msg:"Hi"; classtype:trojan; gid:2; sid:3; rev:4;))",
                traffic,
                {yaml + "\noutputs.2: {lua: {enabled: yes, scripts: [$DIR/s.lua]}}",
                 {{"s.lua", script + "end"}}});
    ASSERT_TRUE(result.files.contains("out")) << result.messages;
    Bytes lines = result.files.at("out");
    for (const auto& [expression, values] : expressions) {
        EXPECT_EQ(cut(lines, '\n').before, values) << expression;
        lines = cut(lines, '\n').after;
    }
}

TEST(LuaLibraries, Packet) {
    expect_values("packet", "{type = 'packet'}", Traffic{}.udp("a").udp_reply("bc"),
                  {{"x:payload(), #x:packet(), x:pcap_cnt()", "bc 44 2"},
                   {"x:sp(), x:dp()", "7 40000"},
                   {"x:tuple()", "4 192.0.2.1 10.0.0.1 17 7 40000"},
                   {"x:timestamp()", "1704067200.0 2000.0"},
                   {"x:timestring_legacy() == os.date('%m/%d/%Y-%T.002000', 1704067200)", "true"},
                   {"x:timestring_iso8601() == os.date('%FT%T.002000%z', 1704067200)", "true"},
                   {"require('suricata.dns').get_tx()", "nil error: protocol not dns"},
                   {"require('suricata.file').get_file()", "nil error: no file found"}});
    expect_values("packet", "{type = 'packet'}", Traffic{}.send(build::icmp({}, {.code = 3})),
                  {{"select(4, x:tuple())", "1 8 3"},
                   {"x:dp()", "nil dp only available for tcp, udp and sctp"}});
}

TEST(LuaLibraries, Flow) {
    expect_values("flow", "{type = 'flow'}", sample::ntp(),
                  {{"x:tuple()", "4 10.0.0.1 192.0.2.1 17 40000 123"},
                   {"x:stats()", "1 90 0 0"},
                   {"x:app_layer_proto()", "ntp ntp unknown unknown unknown"},
                   {"x:has_alerts(), math.type(x:id())", "true integer"},
                   {"x:timestamps()", "1704067200.0 1704067200.0 1000.0 1000.0"},
                   {"x:timestring_legacy() == os.date('%m/%d/%Y-%T.001000', 1704067200)", "true"},
                   {"x:timestring_iso8601() == os.date('%FT%T.001000%z', 1704067200)", "true"},
                   {"require('suricata.packet').get()", "nil failed to get packet"},
                   {"require('suricata.flowint').get('n'):value()", "nil"},
                   {"require('suricata.flowint').get('n'):incr()", "fails"}});
}

TEST(LuaLibraries, Rule) {
    expect_values("rule", "{type = 'packet', filter = 'alerts'}", sample::ntp(),
                  {{"x:gid(), x:sid(), x:rev(), x:priority()", "2 3 4 1"},
                   {"x:action(), x:msg(), x:class_description()", "drop Hi A Trojan"}});
}

TEST(LuaLibraries, File) {
    expect_values("file", "{type = 'file'}", sample::http(),
                  {{"x:name(), x:size(), x:tx_id(), x:get_state()", "note.txt 13 0 CLOSED"},
                   {"x:is_stored(), x:file_id(), x:magic()", "true 2 ASCII text"},
                   {"x:md5(), x:sha1()", "a7966bf58e23583c9a5a4059383ff850 nil"},
                   {"x:sha256():sub(1, 8)", "37980c33"}},
                  "outputs.3: {file-store: {enabled: yes, version: 2, force-filestore: yes, "
                  "force-magic: yes, force-hash: [md5]}}");
}

TEST(LuaLibraries, Http) {
    expect_values(
        "http", "{protocol = 'http'}",
        sample::over_tcp(80, {"PUT /a%20b HTTP/1.1\r\nHost: A.test\r\nX: 1: 2\r\nX: 3\r\n"
                              "Content-Length: 2\r\n\r\nhi",
                              "HTTP/1.1 204 None\r\nServer: s\r\n\r\n"}),
        {{"x:request_line(), x:response_line()", "PUT /a%20b HTTP/1.1 HTTP/1.1 204 None~"},
         {"x:request_host(), x:request_uri_raw(), x:request_uri_normalized()",
          "a.test /a%20b /a b"},
         {"x:request_header('x'), x:response_header('Server')", "1: 2, 3 s"},
         {"x:response_header('Host')", "nil header not found"},
         {"x:request_headers()", "{Content-Length=2,Host=A.test,X=1: 2, 3}"},
         {"x:response_headers(), x:response_headers_raw()", "{Server=s} Server: s~~"},
         {"x:request_headers_raw()", "Host: A.test~X: 1: 2~X: 3~Content-Length: 2~~"},
         {"x:request_body()", "{1=hi} 0 2"},
         {"x:response_body()", "nil no body found"}});
}

TEST(LuaLibraries, Dns) {
    using dns::MessageBuilder, dns::Section, dns::Type;
    const std::string name = dns::wire_name("a.test");
    const std::string request = MessageBuilder{0x0100}.ask(name).datagram();
    const std::string response =
        MessageBuilder{0x8183}
            .ask(name)
            .add(Section::answers, name, Type::a, wire::bytes({192, 0, 2, 9}))
            .add(Section::answers, name, Type::txt, "\1a\2bc")
            .add(Section::answers, name, Type::sshfp, "\1\1::")
            .add(Section::authorities, name, Type::ns, name)
            .datagram();
    expect_values("dns", "{protocol = 'dns'}", sample::over_udp(53, {request}),
                  {{"x:rrname(), x:recursion_desired(), x:answers()", "a.test true {}"},
                   {"x:queries()", "{0={rrname=a.test,type=A}}"}});
    for (const std::string& odd : {dns::wire_name(""), dns::wire_name("caf\xe9.test")})
        expect_values("dns", "{protocol = 'dns'}",
                      sample::over_udp(53, {MessageBuilder{0x0100}.ask(odd).datagram()}),
                      {{"x:rrname() == x:queries()[0].rrname", "true"}});
    expect_values("dns", "{protocol = 'dns'}", sample::over_udp(53, {request, response}),
                  {{"x:rcode(), x:rcode_string(), x:txid()", "3 NXDOMAIN 7"},
                   {"x:answers()[0]", "{addr=192.0.2.9,rrname=a.test,ttl=60,type=A}"},
                   {"x:answers()[1].addr, x:answers()[2].addr", "a bc ::"},
                   {"x:authorities()", "{0={rrname=a.test,ttl=60,type=NS}}"}});
}

TEST(LuaLibraries, TlsAndJa3) {
    expect_values(
        "tls", "{protocol = 'tls'}", sample::tls_handshake(),
        {{"x:get_client_sni(), x:get_client_version(), x:get_server_version()",
          "www.test TLS 1.2 TLS 1.2"},
         {"select(2, x:get_server_cert_info()) == 'CN=a.test'", "true"},
         {"x:get_server_serial() == x:record().tls.serial", "true"},
         {"os.date('!%FT%T', x:get_server_cert_not_before()) == x:record().tls.notbefore", "true"},
         {"os.date('!%FT%T', x:get_server_cert_not_after()) == x:record().tls.notafter", "true"},
         {"x:get_server_cert_chain()[0].length == #x:buffer('tls.certs', 'to_client')", "true"},
         {"x:get_client_cert_chain(), x:get_client_cert_info()", "{} nil error: no cert"}});
    const std::string md5 = "require('suricata.hashlib').md5_hexdigest";
    expect_values("ja3", "{protocol = 'tls'}", sample::tls_handshake(),
                  {{"x:ja3_get_string():match('^771,.*,(.*,.*),$')", "0-10-13-16,29"},
                   {md5 + "(x:ja3_get_string()) == x:ja3_get_hash()", "true"},
                   {md5 + "(x:ja3s_get_string()) == x:ja3s_get_hash()", "true"}});
}

TEST(LuaLibraries, Ssh) {
    expect_values(
        "ssh", "{protocol = 'ssh'}", sample::ssh(),
        {{"x:client_proto(), x:server_proto(), x:server_software()", "2.0 2.0 OpenSSH_9.2"},
         {"x:client_software()", "PuTTY"},
         {"x:client_hassh_string()", "kex;enc-c;mac-c;zip-c"},
         {"x:server_hassh_string()", "kex;enc-s;mac-s;zip-s"},
         {"#x:client_hassh(), x:client_hassh() == x:server_hassh()", "32 false"}});
}

TEST(LuaLibraries, Smtp) {
    const std::string mail =
        "Subject: Lunch\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n"
        "--b\r\nX-Old: 1\r\n\r\n--b\r\nContent-Type: text/plain\r\nX-Part: \xe5\r\n\r\nHi\r\n.\r\n";
    expect_values(
        "smtp", "{protocol = 'smtp'}",
        sample::over_tcp(
            25, {"", "220 a\r\n", "EHLO b\r\n", "250 a\r\n", "MAIL FROM:<c>\r\n", "250 ok\r\n",
                 "RCPT TO:<d>\r\n", "250 ok\r\n", "DATA\r\n", "354 go on\r\n", mail, "250 ok\r\n"}),
        {{"x:get_mail_from(), x:get_rcpt_list()", "<c> {1=<d>}"},
         {"x:get_mime_list()", "{1=Content-Type,2=X-Part}"},
         {"x:get_mime_field('content-type'), x:get_mime_field('Subject')", "text/plain Lunch"},
         {"x:get_mime_field('X-Part'):byte()", "229"},
         {"x:get_mime_field('X-Old')", "nil request mime field not found"}});
}

TEST(LuaLibraries, Ntp) {
    expect_values("ntp", "{protocol = 'ntp'}", sample::ntp(),
                  {{"x:version(), x:mode(), x:stratum(), x:reference_id()", "4 3 2 LOCL"}});
}

TEST(LuaLibraries, Dnp3) {
    using industrial::dnp3_request, industrial::dnp3_response;
    expect_values(
        "dnp3", "{protocol = 'dnp3'}",
        sample::over_tcp(20000,
                         {dnp3_request("01 3c0206"), dnp3_response("0102000505 81", "1000")}),
        {{"x.tx_num, x.is_request, x.request, x.response.done", "2 false nil true"},
         {"x.response.application_header, x.response.indicators",
          "{control=192,function_code=129} 4096"},
         {"x.response.link_header.src, x.response.transport_header", "1 192"},
         {"x.response.objects[1].group, x.response.objects[1].variation", "1 2"},
         {"x.response.objects[1].points[1].index, x.response.objects[1].points[1].state", "5 1"}},
        "app-layer.protocols.dnp3.enabled: yes");
}

TEST(LuaLibraries, AnyProtocol) {
    expect_values("sip", "{protocol = 'sip'}, lib.keep('sip.via')",
                  sample::over_udp(5060, {"BYE sip:a SIP/2.0\r\nVia: b\r\nVia: c\r\n\r\n"}),
                  {{"x:buffer('sip.method'), x:buffer('sip.stat_code')", "BYE nil"},
                   {"x:buffers('sip.via')", "{1=b,2=c}"},
                   {"x:record().sip.uri", "sip:a"},
                   {"x:buffer('http.uri')", "fails"},
                   {"lib.keep('sip.nothing')", "fails"}});
}

TEST(LuaLibraries, Base64) {
    expect_values(
        "base64", "{type = 'flow'}", sample::ntp(),
        {{"lib.encode('f'), lib.encode_nopad('f'), #lib.encode('')", "Zg== Zg 0"},
         {"lib.decode('Zg=='), #lib.decode('AAA='), #lib.decode('')", "f 2 0"},
         {"lib.decode('Zg')", "fails"},
         {"lib.decode('Zh==')", "fails"},
         {"lib.decode_nopad('Zg')", "f"},
         {"lib.decode_nopad('Zg==')", "fails"},
         {"lib.decode_padopt('Zg'), lib.decode_padopt('Zg==')", "f f"},
         {"lib.decode_rfc2045('Zm 9v YmFy'), lib.decode_rfc4648('Zm9v YmFy')", "foobar foo"}});
}

// The digests are those of RFC 1321 and FIPS 180.
TEST(LuaLibraries, Hashes) {
    const auto in_pieces = [](std::string_view kind, std::string_view finish) {
        return fmt::format("(function(h) h:update('a') h.update('bc') return h:{}() end)(lib.{}())",
                           finish, kind);
    };
    expect_values(
        "hashlib", "{type = 'flow'}", sample::ntp(),
        {{"lib.md5_hexdigest('abc')", "900150983cd24fb0d6963f7d28e17f72"},
         {in_pieces("sha1", "finalize_to_hex"), "a9993e364706816aba3e25717850c26c9cd0d89d"},
         {"require('suricata.hashing').sha256_hex_digest('abc'):sub(1, 8)", "ba7816bf"},
         {in_pieces("sha256", "finalize") + " == lib.sha256_digest('abc')", "true"},
         {"#lib.md5_digest(''), #lib.sha1_digest('')", "16 20"}});
}

TEST(LuaLibraries, WhatWouldDifferBetweenRuns) {
    expect_values(
        "util", "{type = 'flow'}", sample::ntp(),
        {{"lib.thread_info()", "{group_name=Detect,id=1,name=W#01}"},
         {"{z = 1, b = 2, y = 3, a = 4, 5, [-1] = 6}", "{-1=6,1=5,a=4,b=2,y=3,z=1}"},
         {"setmetatable({a = 1}, {__pairs = function() return next, {b = 2} end})", "{b=2}"}});
}

TEST(LuaLibraries, LogSaysWhereAndStaysText) {
    const Inspection result =
        inspect("alert udp any any -> any any (lua:s.lua;)", sample::ntp(),
                {"",
                 {{"s.lua",
                   "local log = require('suricata.log') function init() return {} end\n"
                   "function match() log.warning('a\\27b') log.info('quiet') end"}}});
    EXPECT_THAT(result.messages, testing::HasSubstr("s.lua:2: a\\x1bb"));
    EXPECT_THAT(result.messages, testing::Not(testing::HasSubstr("quiet")));
}

}  // namespace
}  // namespace hornbill::lua

#endif
