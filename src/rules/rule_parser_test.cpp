#include "rules/rule_parser.h"

#include <gmock/gmock.h>

#include "rules/rule_builder.h"
#include "testing/support.h"

namespace hornbill {
namespace {

using testing::HasSubstr;

struct RuleFault {
    std::string text, cause;
};

class RuleParsing : public testing::Test {
protected:
    std::string fault_in(const std::string& rule) {
        return error_of([&] { parse_rule(rule, context); });
    }
    static std::string with_options(const std::string& options) {
        return "alert tcp any any -> any any (sid:1; " + options + ")";
    }

    ProtocolList protocols{{}, {}};
    RuleContext context{RuleSettings{}, protocols};
};

TEST_F(RuleParsing, AFaultyHeaderIsNamed) {
    for (const auto& [text, cause] : std::initializer_list<RuleFault>{
             {"warn tcp any any -> any any (sid:1;)", "'warn' is not one of: alert"},
             {"alert gopher any any -> any any (sid:1;)", "'gopher' is unknown"},
             {"alert tcp any -> any any (sid:1;)", "6 words"},
             {"alert tcp any any <- any any (sid:1;)", "'<-' is not one of"},
             {"alert tcp $NOWHERE any -> any any (sid:1;)", "$NOWHERE is not defined"},
             {"alert tcp any any -> any 70000 (sid:1;)", "'70000' is not a port"},
             {"alert tcp any any -> any any (sid:1; rev:1", "between ( and )"},
             {"alert:flow tcp any any -> any any (sid:1;)", "takes no scope"},
             {"alert ip !0.0.0.0/0 any -> any any (sid:1;)", "leaves no address"},
             {"alert tcp any any -> any any (sid:1)", "semicolon is missing after 'sid:1'"},
             {"alert tcp any any -> any any (rev:1;)", "no sid"},
         })
        EXPECT_THAT(fault_in(text), HasSubstr(cause));
}

TEST_F(RuleParsing, AFaultyOptionIsNamedWithItsCause) {
    for (const auto& [text, cause] : std::initializer_list<RuleFault>{
             {"colour:red;", "'colour' is unknown"},
             {"sid:2;", "sid: the rule has one already"},
             {"content;", "content: it needs a value"},
             {"content:a;", "content: the value must be in double quotes"},
             {R"(content:"";)", "content: it must have 1 to"},
             {R"(content:"|4|";)", "odd number of digits"},
             {R"(content:"|4g|";)", "'g' is not a hexadecimal digit"},
             {R"(content:"|41";)", "not closed"},
             {R"(content:"\n";)", "are escapes"},
             {"nocase;", "nocase: it must follow a content"},
             {R"(content:"a"; nocase:1;)", "nocase: it takes no value"},
             {R"(content:"abc"; depth:2;)", "depth: 2 is less than the content's 3 bytes"},
             {R"(content:"a"; offset:1; within:2;)", "cannot go with offset"},
             {R"(content:"a"; depth:n;)", "has set 'n'"},
             {R"(content:"a"; fast_pattern:1,1;)", "reaches past the content"},
             {R"(content:"abc"; dsize:<2;)", "dsize is too small"},
             {R"(tcp.hdr; content:"abc"; bsize:2;)", "bsize is too small"},
             {"tcp.hdr;", "nothing is matched in the buffer tcp.hdr"},
             {"to_md5;", "must follow a sticky buffer"},
             {R"(tcp.hdr; xor:"0"; content:"a";)", "xor: the key must be"},
             {R"(tcp.hdr; pcrexform:"a"; content:"a";)", "exactly one group"},
             {R"(pcre:"/(/";)", "pcre: missing closing parenthesis"},
             {R"(pcre:"/a/q";)", "'q' is not a flag"},
             {"base64_data;", "must follow base64_decode"},
             {"byte_test:9,=,1,0;", "'9' is not a number from 0 to 8"},
             {"byte_test:1,~,1,0;", "'~' is not one of"},
             {"byte_jump:1;", "the offset is missing"},
             {"byte_jump:1,0,sideways;", "'sideways' is unknown"},
             {"ttl:256;", "ttl: '256' is not a number from 0 to 255"},
             {"ttl:4-5;", "ends are excluded"},
             {"flags:X;", "'X' is not one of the flags"},
             {"ip_proto:17;", "contradicts"},
             {"flow:to_server,to_client;", "exclude each other"},
             {"flow:only_stream; dsize:1;", "for packets only and for streams only"},
             {"flowbits:set,a b;", "has no spaces"},
             {"udp.hdr; bsize:8;", "contradicts"},
             {"app-layer-protocol:failed; app-layer-protocol:unknown;", "another protocol already"},
             {R"(tcp.hdr; to_lowercase; strip_whitespace; content:"A";)", "leaves none of"},
             {"flowint:n,*,2;", "'*' is not one of"},
             {"xbits:set,a,track ip_src,expire 0;", "expire must not be 0"},
             {"threshold:type limit, track by_src, count 1;", "'seconds' is missing"},
             {"threshold:type backoff, track by_src, count 1, multiplier 2;", "track by_flow"},
             {"stream-event:sneeze;", "no event 'sneeze'"},
             {"iprep:src,Spam,>,1;", "no category 'Spam'"},
             {"ip.src; dataset:isset,s;", "'s' is not declared"},
             {"ip.src; dataset:set,s,type ip,save /etc/s;", "leaves the data directory"},
             {"ip.src; dataset:set,s,type ip,state a/../../s;", "leaves the data directory"},
             {"requires:version 8;", "should start with"},
         })
        EXPECT_THAT(fault_in(with_options(text)), HasSubstr(cause)) << text;
}

TEST_F(RuleParsing, AMissingSemicolonIsCalledThat) {
    for (const auto& [text, next] : std::initializer_list<RuleFault>{
             {R"(content:"a" content:"b";)", "content"},
             {R"(content:"a"nocase;)", "nocase"},
             {R"(content:"a"; nocase depth:1;)", "depth"},
             {R"(content:"a"; depth:1 nocase;)", "nocase"},
             {R"(pcre:"/a/" rev:1;)", "rev"},
             {R"(flow:established,to_server content:"a";)", "content"},
             {R"(tcp.hdr content:"a";)", "content"},
             {"flowbits:set,a noalert;", "noalert"},
             {"classtype:unknown rev:1;", "rev"},
         })
        EXPECT_THAT(fault_in(with_options(text)),
                    testing::StartsWith("a semicolon is missing before '" + next + "'"));
    EXPECT_THAT(fault_in(with_options(R"(content:"a nocase: |4|";)")), HasSubstr("odd number"));
}

TEST_F(RuleParsing, WhatSuricataPassesOverLoadsWithAWarning) {
    for (const auto& [text, warning] : std::initializer_list<RuleFault>{
             {R"(msg:"a" content:"b";)", "a semicolon is missing before 'content'"},
             {"reference:url,a.test rev:1;", "a semicolon is missing before 'rev'"},
             {R"(content:"a"; within:5 nocase;)", "'nocase' is ignored: a semicolon is missing"},
             {"rev:1.1;", "rev: '.1' is ignored"},
             {"fragbits:M+D;", "'+D' is ignored"},
             {"xbits:set,a,track ip_src,expire: 10;", "'expire: 10' is ignored"},
             {"threshold:type limit,track by_src,count 1,seconds 10s;", "'s' is ignored"},
             {"flowbits:set,a|b;", "no bit is changed"},
             {"ip.src; dataset:set,s,type ip,laod s;", "'laod s' is ignored"},
             {R"(tcp.hdr; content:"a"; to_lowercase;)", "nothing is matched after tcp.hdr"},
             {"byte_extract:1,0,n; byte_extract:1,1,n;", "keeps its first value"},
             {R"(content:"a"; replace:"b";)", "no effect"},
             {"config:tracking disable, type flow, scope flow;", "has an effect"},
         }) {
        EXPECT_EQ(fault_in(with_options(text)), "");
        EXPECT_THAT(std::exchange(context.warnings, {}), testing::ElementsAre(HasSubstr(warning)));
    }
    for (const std::string plain : {R"(msg:"the content: none";)", R"(pcre:"m/(a)/ flow:b";)",
                                    "metadata:tag alert, url a:b;", "requires:version>=7;"})
        EXPECT_EQ(fault_in(with_options(plain)), "");
    EXPECT_THAT(context.warnings, testing::IsEmpty());
}

TEST_F(RuleParsing, ADeadRuleThatSuricataLoadsIsSkipped) {
    for (const std::string dead : {R"(content:"abc"; dsize:<3;)", "base64_decode;"})
        EXPECT_THROW(parse_rule(with_options(dead), context), RuleSkipped) << dead;
}

TEST_F(RuleParsing, UnmetRequirementsSkipARuleBeforeItsOtherKeywordsAreRead) {
    for (const std::string unmet : {"version < 8", "version >= 7 < 8 | >= 9", "feature teleport",
                                    "keyword colour", "version >= 8, novelty 1"})
        EXPECT_THROW(parse_rule(with_options("colour; requires:" + unmet + ';'), context),
                     RuleSkipped)
            << unmet;
    for (const std::string met : {"version >= 8", "version < 7 | >= 7.0.4 < 9", "keyword pcre"})
        EXPECT_EQ(fault_in(with_options("requires:" + met + ';')), "");
}

// The user guide's "Rule Types and Categorization".
TEST_F(RuleParsing, KeywordsDecideTheType) {
    using enum RuleType;
    for (const auto& [options, type] : std::initializer_list<std::pair<std::string, RuleType>>{
             {"", addresses_only},
             {"flowbits:set,a;", addresses_only},
             {"flowbits:isset,a;", packet},
             {"flow:to_server;", packet},
             {"ttl:1;", packet},
             {R"(content:"a"; dsize:1;)", packet},
             {R"(content:"a";)", stream},
             {R"(content:"a"; startswith;)", packet_and_stream},
             {"app-layer-protocol:failed;", protocol_only},
         })
        EXPECT_EQ(parse_rule(with_options(options), context).front()->type, type) << options;
    EXPECT_EQ(parse_rule("alert ip !1.1.1.1 any -> any any (sid:1;)", context).front()->type,
              whole_flow);
}

TEST_F(RuleParsing, MangledRulesAreReadOrRefusedAndNothingElse) {
    const std::string rule = with_options(
        R"(msg:"a\;b"; content:"a|00|"; depth:4; pcre:"/(a)/R,flow:x"; byte_extract:1,0,n; )"
        R"(byte_test:1,!&,n,0,relative; isdataat:!1,relative; base64_decode:bytes 4; base64_data; )"
        R"(content:"b"; pkt_data; flowint:i,+,1; flags:S+,CE; entropy:value >4; tag:host,1,bytes;)");
    ASSERT_EQ(fault_in(rule), "");
    Dice dice{6};
    int refused = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string mangled = rule;
        const std::size_t at = dice.below(rule.size());
        const std::size_t size = dice.below(6);
        mangled.replace(at, size, dice.text(R"( ,;:!"|\/-0[()", 0, 2));
        if (!fault_in(mangled).empty()) ++refused;
    }
    EXPECT_GT(refused, 2500);
}

}  // namespace
}  // namespace hornbill
