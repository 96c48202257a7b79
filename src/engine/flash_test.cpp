// What rules and logs see of compressed Flash files.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>

#include "base/encoding.h"
#include "testing/engine_rig.h"

namespace hornbill::flash {
namespace {

using namespace std::string_literals;

constexpr std::string_view rules = R"(
alert http any any -> any any (file.data; content:"FWS"; startswith; content:"needle"; sid:1;)
alert http any any -> any any (file.data; pcre:"/^[CZ]WS/"; sid:2;)
alert http any any -> any any (app-layer-event:file.invalid_swf_length; flow:to_client; sid:3;)
alert http any any -> any any (app-layer-event:file.invalid_swf_version; flow:to_client; sid:4;)
alert http any any -> any any (app-layer-event:file.z_data_error; flow:to_client; sid:5;)
alert http any any -> any any (app-layer-event:file.lzma_decoder_error; flow:to_client; sid:6;)
alert http any any -> any any (app-layer-event:http.compression_bomb; flow:to_client; sid:7;)
)";

std::string zlib_of(const std::string& text) {
    std::string packed(compressBound(text.size()), '\0');
    uLongf size = packed.size();
    compress(as_octets(packed.data()), &size, as_octets(text.data()), text.size());
    return packed.substr(0, size);
}

std::string deflated(const std::string& text) { return "CWS\x0asize" + zlib_of(text); }

// It holds "a needle".
std::string lzma_packed() {
    return "ZWS\x0d\x10\0\0\0size"s +
           decode_hex("5d0000800000308809c69cb97742e8594453fff4960000").value();
}

Inspection fetch(const std::string& body, const std::string& options, std::size_t segment = 1400,
                 const std::string& fields = "") {
    TcpConversation tcp;
    tcp.client("GET /a.swf HTTP/1.1\r\nHost: a\r\n\r\n")
        .server(
            fmt::format("HTTP/1.1 200 OK\r\n{}Content-Length: {}\r\n\r\n", fields, body.size()));
    for (std::size_t at = 0; at < body.size(); at += segment)
        tcp.server(body.substr(at, segment)).client();
    return inspect(rules, tcp.close(),
                   {.yaml = "outputs.1.eve-log: {enabled: yes, types: [alert, files]}\n"
                            "app-layer.protocols.http.libhtp.default-config: {"
                            "response-body-minimal-inspect-size: 4kb, swf-decompression: {" +
                            options + "}}"});
}

std::string sids_of(const Inspection& result) {
    std::vector<std::string> sids = result.values("alert", "alert.signature_id");
    std::ranges::sort(sids);
    return fmt::to_string(fmt::join(sids, " "));
}

TEST(Flash, IsUnpackedAsTheSettingsSayWhereverItIsCut) {
    struct Case {
        std::string body, options, sids;
    };
    const std::string on = "enabled: yes", packed = deflated("a needle");
    const std::vector<Case> cases{
        {packed, "enabled: no", "2"},
        {packed, on, "1"},
        {lzma_packed(), on, "1"},
        {packed, on + ", type: lzma", "2"},
        {lzma_packed(), on + ", type: deflate", "2"},
        {packed, on + ", decompress-depth: 7", "2"},
        {packed, on + ", compress-depth: 5", "2"},
        {packed + "more", on, "1 2"},
        {deflated(std::string(200'000, 'x') + "needle"), on, "1"},
        {"CWS\x0a", on, "2 3"},
        {"CWS\x05size" + zlib_of("needle"), on, "2 4"},
        {"CWS\x0asize\x78\x9c\x07junk", on, "2 5"},
        {lzma_packed().substr(0, 17) + "junk junk", on, "2 6"},
        {"Cats", on, ""},
    };
    for (const Case& each : cases)
        for (const std::size_t segment : {1U, 1400U})
            EXPECT_EQ(sids_of(fetch(each.body, each.options, segment)), each.sids)
                << &each - cases.data() << " in segments of " << segment;
}

TEST(Flash, IsLoggedAsItWasSent) {
    const std::string packed = deflated(std::string(5000, 'x'));
    EXPECT_EQ(fetch(packed, "enabled: yes").column("fileinfo", "fileinfo.size"),
              std::to_string(packed.size()));
}

TEST(Flash, InsideAContentCodingCanBeABomb) {
    const Inspection result = fetch(zlib_of(deflated("needle" + std::string(3 << 20, 'x'))),
                                    "enabled: yes", 1400, "Content-Encoding: deflate\r\n");
    EXPECT_EQ(sids_of(result), "1 2 7");
    EXPECT_EQ(result.stats.named("unseen.http.compression_bomb"), 1);
}

}  // namespace
}  // namespace hornbill::flash
