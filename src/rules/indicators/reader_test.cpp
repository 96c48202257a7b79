#include "rules/indicators/reader.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/error.h"

namespace hornbill::ioc {
namespace {

// As in "1 domain a.test; 2 skipped".
std::string reading_of(std::string_view list) {
    std::vector<std::string> parts;
    read_indicators(list, {[&](const Indicator& indicator, std::size_t line) {
                               parts.push_back(fmt::format(
                                   "{} {} {}", line, name_of(indicator.kind), indicator.text));
                           },
                           [&](std::string_view, std::string_view, std::size_t line) {
                               parts.push_back(fmt::format("{} skipped", line));
                           }});
    return fmt::format("{}", fmt::join(parts, "; "));
}

struct ListCase {
    std::string list, reading;
};

void expect_readings(const std::vector<ListCase>& cases) {
    for (const auto& [list, reading] : cases) EXPECT_EQ(reading_of(list), reading) << list;
}

TEST(IndicatorReader, KnowsADomainHoweverItIsPasted) {
    for (const char* line : {"evil.test",
                             "EVIL.Test.",
                             "evil[.]test",
                             "evil(dot)test",
                             "evil [DOT] test",
                             "evil{.}test",
                             "evil\\.test",
                             "*.evil.test",
                             ".evil.test",
                             "\"evil.test\",",
                             "'evil.test'",
                             "`evil.test`",
                             "**evil.test**",
                             "[evil.test]",
                             "[\"evil[.]test\"]",
                             "=\"evil.test\"",
                             "(evil.test).",
                             "\u201cevil.test\u201d",
                             "- evil.test",
                             "\u2022\tevil.test",
                             "12. evil.test",
                             "ev\u200bil.test\u00a0",
                             "\ufeffevil\u3002test",
                             "evil.test # why",
                             "evil.test // why",
                             "evil.test - the second stage",
                             "Domain: evil.test",
                             "C2 domain:evil.test",
                             "domain,evil.test",
                             "0.0.0.0 evil.test",
                             "127.0.0.1\tevil.test",
                             "||evil.test^",
                             "hxxps[://]evil[.]test/",
                             "http://evil.test:8080",
                             "evil.test:443",
                             "It talks to evil[.]test daily",
                             "2025-01-01;evil.test;90"})
        EXPECT_EQ(reading_of(line), "1 domain evil.test") << line;
}

TEST(IndicatorReader, TellsTheKindsApart) {
    const std::string md5(32, 'a'), sha1(40, 'b'), sha256(64, 'c');
    std::string with_colons = "BB";
    for (int more = 0; more < 19; ++more) with_colons += ":BB";
    expect_readings({
        {"192[.]0[.]2[.]1", "1 address 192.0.2.1"},
        {"192.0.2.1[:]443", "1 address 192.0.2.1:443"},
        {"http://192.0.2.1:81/", "1 address 192.0.2.1:81"},
        {"2001:db8::", "1 address 2001:db8::"},
        {"c2::1", "1 address c2::1"},
        {"[2001:db8::1]:443,", "1 address [2001:db8::1]:443"},
        {"192.0.2.0/24 ; SBL1", "1 network 192.0.2.0/24"},
        {"192.0.2.1 \u2013 192.0.2.9", "1 network 192.0.2.1 - 192.0.2.9"},
        {"192.0.2.1-9", "1 network 192.0.2.1-9"},
        {"B\u00fccher.test", "1 domain xn--bcher-kva.test"},
        {"*.test", "1 domain test"},
        {"<hXXp://evil[.]test/A?b=1>", "1 url http://evil.test/A?b=1"},
        {"evil.test/a", "1 url evil.test/a"},
        {"http://a.test/b,c", "1 url http://a.test/b; 1 url http://a.test/b,c"},
        {"Boss[at]evil.test", "1 mailbox boss@evil.test"},
        {"MD5=" + std::string(32, 'A'), "1 md5 " + md5},
        {"JA3 hash: " + md5, "1 ja3 " + md5},
        {with_colons, "1 sha1 " + sha1},
        {sha256 + " *a.exe", "1 sha256 " + sha256},
        {"t13d1516h2_8daaf6152771_B186095E22B6", "1 ja4 t13d1516h2_8daaf6152771_b186095e22b6"},
    });
}

TEST(IndicatorReader, NamesWhatItDoesNotUnderstand) {
    for (const std::string& line : std::vector<std::string>{
             "evil", "192.0.2", "192.0.2.256", "192.0.2.0/33", "192.0.2.9-192.0.2.1", "192.0.2.*",
             "192.0.2.1:99999", "evil..test", "invoice.pdf", "b\374cher.test", std::string(63, 'a'),
             std::string(128, 'a'), "See https://blog.test/post", "Source: vendor.test"})
        EXPECT_EQ(reading_of(line), "1 skipped") << line;
}

TEST(IndicatorReader, PassesOverCommentsAndHeadings) {
    EXPECT_EQ(reading_of("# a.test\n; a.test\n// a.test\n\nIP addresses:\n-----\nsep=;\n"
                         "127.0.0.1 localhost\nff02::1 ip6-allnodes\n# domains, IPs\nb.test,1,2"),
              "11 domain b.test");
}

TEST(IndicatorReader, TakesAListOnALineButNoSource) {
    const std::string md5(32, 'a');
    expect_readings({
        {"a.test, 192.0.2.1 b.test", "1 domain a.test; 1 address 192.0.2.1; 1 domain b.test"},
        {"IPs, domains\na.test,b.test,c.test", "2 domain a.test; 2 domain b.test; 2 domain c.test"},
        {"192.0.2.1, 192.0.2.300", "1 address 192.0.2.1; 1 skipped"},
        {"a.test,https://blog.test/post", "1 domain a.test; 1 skipped"},
        {"a.test,botnet,vendor.test", "1 domain a.test; 1 skipped"},
        {md5 + "  setup.zip", "1 md5 " + md5 + "; 1 skipped"},
    });
}

TEST(IndicatorReader, TakesOnlyTheIndicatorsOfATable) {
    const std::string md5(32, 'a'), other(32, 'b');
    expect_readings({
        {"# Terms: https://feed.test/\n# id,dateadded,url,tags,urlhaus_link,reporter\n"
         R"("1","2025-01-01","http://a.test/x,y","elf,mips","https://feed.test/1/","me.test")",
         "3 url http://a.test/x,y"},
        {"# \"ioc_id\",\"ioc_value\",\"ioc_type\",\"reference\"\n"
         R"("1", "192.0.2.1:80", "ip:port", "https://blog.test/")",
         "2 address 192.0.2.1:80"},
        {"first_seen,dst_ip,dst_port\n2025,192.0.2.1,443", "2 address 192.0.2.1:443"},
        {"# ja3_md5,Firstseen\n" + md5 + ",2025", "2 ja3 " + md5},
        {"md5_hash,imphash\n" + md5 + "," + other, "2 md5 " + md5},
        {"type,value,comment,to_ids\nlink,https://blog.test/,,1\ndomain,a.test,,0\n"
         "ip-dst|port,192.0.2.1|80,\"as in\nvendor.test\",1\nfilename|md5,a.zip|" +
             md5 +
             ",,1\n"
             "domain|ip,b.test|192.0.2.2,,1",
         "2 skipped; 3 skipped; 4 address 192.0.2.1:80; 6 md5 " + md5 +
             "; 7 domain b.test; 7 address 192.0.2.2"},
        {"Source;Indicator;URL\r\n;a.test;http://blog.test/\r\n;;\r\nvendor.test;oops;\r\n",
         "2 domain a.test; 4 skipped"},
        {"| Type | IOC |\n|---|---|\n| Domain | `a[.]test` |", "3 domain a.test"},
        {"#fields\tindicator\tmeta.source\na.test\tvendor.test", "2 domain a.test"},
        {"note,domain\n\"stray,a.test\n\"b\",b.test", "2 domain a.test; 3 domain b.test"},
        {"domain,by\na.test,x\n\nby,ip\nvendor.test,192.0.2.1",
         "2 domain a.test; 5 address 192.0.2.1"},
    });
}

TEST(IndicatorReader, ReadsAnyLineEndAndUtf16) {
    std::string little = "\xff\xfe", big = "\xfe\xff";
    for (const char c : std::string_view{"a.test\r\nb.test"}) {
        little += {c, '\0'};
        big += {'\0', c};
    }
    for (const std::string& list : {little, big, std::string{"a.test\rb.test\r"}})
        EXPECT_EQ(reading_of(list), "1 domain a.test; 2 domain b.test");
}

TEST(IndicatorReader, RefusesWhatIsNoList) {
    EXPECT_THROW(reading_of({"PK\3\4\0", 5}), Error);
    EXPECT_THROW(reading_of("reference,artifact\nblog.test,a.test"), Error);
    EXPECT_THROW(reading_of("[\n {\"url\": \"https://blog.test/\"}]"), Error);
}

}  // namespace
}  // namespace hornbill::ioc
