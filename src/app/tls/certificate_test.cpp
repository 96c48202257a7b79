#include "app/tls/certificate.h"

#include <gtest/gtest.h>

#include "app/tls/date.h"
#include "base/error.h"
#include "testing/tls_builder.h"

namespace hornbill::tls {
namespace {

using namespace std::string_literals;

std::string_view fault_of(const std::string& encoded) {
    Pool pool;
    const Fault fault = Certificate{pool}.read(encoded);
    return fault ? fault->name() : "";
}

TEST(Ber, ReadsEveryFormOfTagAndLength) {
    const std::string bytes = "\x5f\x81\x01\x01z"s + "\x04\x83\0\0\x02xy"s +
                              "\x30\x80\x30\x80\x04\x02\0\0\0\0\0\0"s + "\x05\0"s;
    ber::Reader in{bytes};
    EXPECT_EQ(in.take({ber::Class::application, 129}), "z");
    EXPECT_EQ(in.take_if(ber::integer), std::nullopt);
    EXPECT_EQ(in.take_if(ber::octet_string), "xy");
    EXPECT_EQ(in.enter(ber::sequence).enter(ber::sequence).take(ber::octet_string), "\0\0"s);
    EXPECT_EQ(in.next().tag, ber::universal(5));
    EXPECT_TRUE(in.empty() && !in.failed());
}

TEST(Ber, KeepsItsFirstFault) {
    const std::vector<std::pair<std::string, ber::Fault>> cases{
        {"", ber::Fault::truncated_header},
        {"\x30\x05xyz", ber::Fault::truncated_content},
        {"\x30\x80\x04\x01x", ber::Fault::truncated_content},
        {"\x04\x80\0\0"s, ber::Fault::malformed},
        {"\x30\x85\1\1\1\1\1", ber::Fault::malformed},
        {"\x1f\xff\xff\xff\xff\xff\x01\0"s, ber::Fault::malformed},
        {"\x02\x01x", ber::Fault::unexpected_tag},
    };
    for (const auto& [bytes, fault] : cases) {
        ber::Reader inner = ber::Reader{bytes}.enter(ber::sequence);
        EXPECT_EQ(inner.next().content, "");
        EXPECT_EQ(inner.fault(), fault);
    }
}

TEST(X509, ReadsTheFields) {
    Pool pool;
    Certificate certificate{pool};
    const std::string names = der(0x82, "a.test") + der(0x87, "\1\2\3\4") + der(0x81, "a@b") +
                              der(0xa4, common_name("d")) + der(0x88, "\x88\x37\x03");
    ASSERT_FALSE(
        certificate.read(TestCertificate{.extensions = alternative_names(names)}.encoded()));
    EXPECT_EQ(certificate.subject.view(), "CN=a.test");
    EXPECT_EQ(certificate.issuer.view(), "CN=Root");
    EXPECT_EQ(certificate.serial.view(), "0A:BC");
    EXPECT_EQ(certificate.not_before, 920'246'398);
    EXPECT_EQ(certificate.not_after, 1'893'456'000);
    const std::vector<Bytes> expected{"a.test", "[1, 2, 3, 4]", "RFC822Name(a@b)",
                                      "DirectoryName(CN=d)", "RegisteredID(2.999.3)"};
    ASSERT_EQ(certificate.alternative_names.size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i)
        EXPECT_EQ(certificate.alternative_names[i], expected[i]);
}

TEST(X509, SpellsNames) {
    const std::string country = name_attribute(6, der(19, "US"));
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", ""},
        {der(0x31, country) + der(0x31, name_attribute(5, der(22, "1"))), "C=US, serialNumber=1"},
        {der(0x31, country) + der(0x31, "junk") + der(0x31, country), "C=US"},
        {der(0x31, country + country), "C=US + C=US"},
        {der(0x31, name_attribute(97, der(4, "\xab"))), "OID(2.5.4.97)=AB"},
        {der(0x31, name_attribute(3, der(12, "a\0b"s))), "CN=a\0b"s},
        {der(0x31, name_attribute(3, der(30, code_list({'a', 0xe9, 0x20ac, 0xd83d, 0xde00})))),
         "CN=a\u00e9\u20ac\U0001f600"},
        {der(0x31, name_attribute(3, der(20, "\xe9"))), "<X509Error: Invalid X.509 name>"},
    };
    for (const auto& [name, text] : cases) {
        Pool pool;
        Certificate certificate{pool};
        EXPECT_FALSE(certificate.read(TestCertificate{.subject = der(0x30, name)}.encoded()));
        EXPECT_EQ(certificate.subject.view(), text);
    }
}

TEST(X509, NamesTheFaultyField) {
    const std::vector<std::pair<TestCertificate, std::string_view>> cases{
        {{.version = "", .extensions = ""}, ""},
        {{.version = der(0xa0, der(4, "x"))}, "CERTIFICATE_INVALID_VERSION"},
        {{.serial = der(4, "x")}, "CERTIFICATE_INVALID_SERIAL"},
        {{.algorithm = der(0x30, der(4, "x"))}, "CERTIFICATE_INVALID_ALGORITHMIDENTIFIER"},
        {{.issuer = der(4, "x")}, "CERTIFICATE_INVALID_DER"},
        {{.not_before = der(23, "990229000000Z")}, "CERTIFICATE_INVALID_DATE"},
        {{.extensions = der(0xa3, der(0x30, der(0x30, "")))}, "INVALID_CERTIFICATE"},
        {{.extensions = der(0xa4, "")}, "CERTIFICATE_INVALID_EXTENSIONS"},
    };
    for (const auto& [certificate, event] : cases)
        EXPECT_EQ(fault_of(certificate.encoded()), event);
}

TEST(X509, RefusesEveryTruncation) {
    const std::string whole = TestCertificate{}.encoded();
    for (std::size_t size = 0; size < whole.size(); ++size)
        EXPECT_NE(fault_of(whole.substr(0, size)), "") << size;
}

TEST(RuleDates, HaveAnyPrecision) {
    const std::vector<std::pair<std::string_view, std::string_view>> cases{
        {"2015", "2015-01-01T00:00:00"},
        {"2016-02-29", "2016-02-29T00:00:00"},
        {" 1950-12-31 23:59 ", "1950-12-31T23:59:00"},
        {"9999-12-31T23:59:59", "9999-12-31T23:59:59"},
        {"86401", "1970-01-02T00:00:01"},
    };
    for (const auto& [text, expected] : cases) {
        ByteBuffer written;
        append_date(written, parse_date(text));
        EXPECT_EQ(written.view(), expected);
    }
    for (const char* text : {"", "2015-", "2015-13", "2015-02-29", "12:30", "2015-01-01T1:1:1:1"})
        EXPECT_THROW(parse_date(text), Error) << text;
}

}  // namespace
}  // namespace hornbill::tls
