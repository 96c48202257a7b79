#include "commands/explain/inquiry.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "testing/keyword_trials.h"

namespace hornbill::explain {
namespace {

// These ask only whether something is there, or are a search in a buffer, which is shown.
constexpr auto without_a_value = std::to_array<std::string_view>(
    {"xbits", "hostbits", "pktvar", "lua", "asn1", "dataset", "absent", "ftpbounce", "decode-event",
     "engine-event", "stream-event", "app-layer-event", "prefilter", "pcre", "uricontent",
     "filename", "fileext", "filemagic"});

// What a keyword finds in its sample, where that is not spelt like the row's hit.
struct Actual {
    std::string_view keyword, value;
    std::string_view miss{};  // if the row's does not get as far as a value
};

constexpr auto actuals = std::to_array<Actual>({
    {"isdataat", "14"},
    {"entropy", "3.80735"},
    {"byte_test", "772"},
    {"byte_math", "4"},
    {"flowbits", "set"},
    {"flowint", "5"},
    {"flowvar", R"("abc")"},
    {"datarep", "100"},
    {"geoip", "unlisted for 192.0.2.1"},
    {"iprep", "10 for 10.0.0.1"},
    {"ttl", "1"},
    {"fragoffset", "0"},
    {"ip_proto", "UDP", "ip_proto:99;"},
    {"l3_proto", "TCP in IPv6", "ttl:8; tcpv6-csum:valid; l3_proto:ipv4;"},
    {"sameip", "10.0.0.1 to 192.0.2.1"},
    {"vlan.id", "5"},
    {"ipv4-csum", "valid"},
    {"tcpv4-csum", "valid"},
    {"tcpv6-csum", "valid"},
    {"udpv4-csum", "valid"},
    {"udpv6-csum", "valid"},
    {"icmpv4-csum", "valid"},
    {"icmpv6-csum", "valid"},
    {"flow", "to_server", R"(flow:to_client; content:"GET";)"},
    {"flow.pkts", "2 to_client"},
    {"flow.pkts_toserver", "4 to_server"},
    {"flow.pkts_toclient", "2 to_client"},
    {"flow.bytes", "108 to_client"},
    {"flow.bytes_toserver", "234 to_server"},
    {"flow.bytes_toclient", "108 to_client"},
    {"stream_size", "1 to_client"},
    {"app-layer-state", "request_complete"},
    {"bsize", "4"},
    {"filemd5", "a7966bf58e23583c9a5a4059383ff850"},
    {"filesha1", "7b4758d4baa20873585b9597c7cb9ace2d690ab8"},
    {"filesha256", "37980c33951de6b0e450c3701b219bfeee930544705f637cd1158b63827bb390"},
    {"http2.settings", "100", "http2.settings:SETTINGS_MAX_CONCURRENT_STREAMS=1;"},
    {"websocket.mask", "939139389"},
    {"tls.version", "TLS 1.2"},
    {"ssl_version", "TLS 1.2"},
    {"tls_cert_notbefore", "1999-02-28T23:59:58"},
    {"tls_cert_notafter", "2030-01-01T00:00:00"},
    {"tls_cert_expired", "valid until 2030-01-01T00:00:00"},
    {"tls_cert_valid", "valid until 2030-01-01T00:00:00"},
    {"ftp.mode", "passive"},
    {"dcerpc.iface", "64636261-6665-6867-696a-6b6c6d6e6f70 version 3"},
    {"dcerpc.opnum", "7"},
    {"dns.rrtype", "A"},
    {"ldap.responses.operation", "search_result_entry"},
    {"modbus", "unit 10, function 6"},
    {"dnp3_ind", "0x1000"},
    {"enip.capabilities", "288"},
    {"enip.revision", "1029"},
    {"enip.serial", "305419896"},
    {"cip_service", "attribute 7"},
    {"enip.cip_extendedstatus", "265"},
    {"mqtt.connect.flags", "196"},
    {"ike.chosen_sa_attribute", "7", "ike.chosen_sa_attribute:alg_enc=1;"},
});

// Those of the failed conditions, in the rule's closest attempts.
std::vector<std::string> values_found(const std::string& options, std::string_view keyword,
                                      const KeywordSample& sample) {
    std::string rules = fmt::format("alert ip any any -> any any ({})\n", options);
    if (!sample.setter.empty())
        rules += fmt::format("alert ip any any -> any any ({})\n", sample.setter);
    const RigSetup setup{rules, with_every_list()};
    Messages unheard;
    const Explanation explanation =
        inquire("1", setup.config.root(), setup.rules, *source_of(sample.traffic), unheard);
    std::vector<std::string> values;
    for (const Exhibit& exhibit : explanation.exhibits) {
        for (const Exhibit::Finding& finding : exhibit.findings) {
            // Some rows pick their packet by that.
            const bool is_other = finding.text.starts_with("ttl:") && keyword != "ttl";
            if (finding.status != Attempt::Status::failed || is_other) continue;
            for (const auto* list : {&finding.values, &finding.other_values})
                for (const std::string& value : *list) {
                    EXPECT_THAT(finding.remark, testing::HasSubstr(value.substr(0, 6)));
                    values.push_back(value);
                }
        }
    }
    return values;
}

using EveryComparison = testing::TestWithParam<KeywordSample>;

TEST_P(EveryComparison, ShowsTheValueThatFailedIt) {
    for (const KeywordRow& row : GetParam().rows) {
        const auto* const listed = std::ranges::find(actuals, row.keyword, &Actual::keyword);
        const Actual actual = listed != actuals.end() ? *listed : Actual{row.keyword, row.hit};
        const std::string miss =
            actual.miss.empty() ? trials_of(row).back().options : std::string{actual.miss};
        const bool fails_in_a_buffer = miss.find("content:") != std::string::npos ||
                                       whole_vocabulary().at(row.keyword).kind == "transform";
        if (listed == actuals.end() &&
            (fails_in_a_buffer || std::ranges::count(without_a_value, row.keyword) > 0))
            continue;
        const auto is_actual = [&](std::string_view value) {  // such as "3" or "3 (NXDOMAIN)"
            const auto [number, name, is_named] = cut(value, '(');
            return equals_nocase(trim(number), actual.value) ||
                   equals_nocase(cut(name, ')').before, actual.value);
        };
        const std::vector<std::string> values = values_found(miss, row.keyword, GetParam());
        EXPECT_TRUE(std::ranges::any_of(values, is_actual))
            << miss << " has " << testing::PrintToString(values) << ", not " << actual.value;
    }
}

INSTANTIATE_TEST_SUITE_P(Explain, EveryComparison, testing::ValuesIn(keyword_samples()),
                         testing::PrintToStringParamName{});

}  // namespace
}  // namespace hornbill::explain
