// Every keyword, through the whole engine. One that tests traffic has a row in
// testing/keyword_rows.h, and any other a row here.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "lua/script.h"
#include "rules/vocabulary.h"
#include "testing/engine_rig.h"
#include "testing/keyword_trials.h"

namespace hornbill {
namespace {

using EveryKeyword = testing::TestWithParam<KeywordSample>;

TEST_P(EveryKeyword, HitsAndMisses) {
    std::vector<Trial> trials;
    for (const KeywordRow& row : GetParam().rows)
        std::ranges::move(trials_of(row), std::back_inserter(trials));
    if (!GetParam().setter.empty()) trials.push_back({GetParam().setter, true});
    std::string rules;
    for (const Trial& trial : trials)
        rules += fmt::format("alert ip any any -> any any ({})\n", trial.options);

    const Inspection result = inspect(rules, GetParam().traffic, with_every_list());
    EXPECT_THAT(result.messages, testing::Not(testing::HasSubstr("test.rules")));
    const std::vector<std::string> sids = result.values("alert", "alert.signature_id");
    std::size_t sid = 0;
    for (const auto& [options, alerts] : trials)
        EXPECT_EQ(std::ranges::count(sids, std::to_string(++sid)) > 0, alerts) << options;
}

INSTANTIATE_TEST_SUITE_P(Vocabulary, EveryKeyword, testing::ValuesIn(keyword_samples()),
                         testing::PrintToStringParamName{});

// A keyword that labels a rule or acts, and what a file or the messages have only with it.
struct EffectRow {
    std::string option, file, text;
    bool takes_away = false;
    std::string rule = "alert http any any -> any any (http.stat_code; bsize:3; ";
};

std::vector<EffectRow> effect_rows() {
    const std::string each_packet = "alert tcp any any -> any 80 (dsize:0; ";
    return {
        {R"(msg:"a\;b";)", "fast.log", "] a;b ["},
        {"sid:77;", "fast.log", "[1:77:0]"},
        {"rev:4;", "fast.log", "[1:1:4]"},
        {"gid:5;", "fast.log", "[5:1:0]"},
        {"classtype:trojan;", "fast.log", "[Classification: A Trojan] [Priority: 1]"},
        {"priority:2;", "fast.log", "[Priority: 2]"},
        {"reference:cve,2024-1;", "verbose.json", R"("references":["https://cve.test/2024-1"])"},
        {"metadata:key value;", "eve.json", R"("metadata":{"key":["value"]})"},
        {"target:src_ip;", "eve.json", R"("target":{"ip":"192.0.2.1")"},
        {"requires:version < 7;", "fast.log", "[1:1:0]", true},
        {"flow.elephant:either;", "messages", "skipped"},
        {"noalert;", "fast.log", "[1:1:0]", true},
        {"alert;", "fast.log", "[1:1:0]", false, "pass tcp any any -> any any ("},
        {"config:logging disable,type tx,scope tx;", "eve.json", R"("event_type":"http")", true,
         "config http any any -> any any (http.method; bsize:4; "},
        {"bypass;", "eve.json", R"("state":"bypassed")"},
        {R"(replace:"PUT ";)", "messages", "no effect outside IPS mode", false,
         R"(alert tcp any any -> any any (content:"POST"; )"},
        {"nfq_set_mark:1/1;", "messages", "no effect outside IPS mode"},
        {"threshold:type limit,track by_src,count 1,seconds 9;", "fast.log", ".003000", true,
         each_packet},
        {"detection_filter:track by_src,count 1,seconds 9;", "fast.log", ".001000", true,
         each_packet},
        {"tag:session;", "eve.json", R"("event_type":"packet")"},
        {"filestore;", "eve.json", R"("stored":true)"},
        {"tls.store;", "names", ".pem", false,
         R"(alert tls any any -> any any (tls.subject:"a"; )"},
    };
}

TEST(Vocabulary, LabelsAndActionsShowInTheLogs) {
    const Traffic traffic = sample::http().then(sample::tls_handshake());
    std::map<std::string, std::map<std::string, std::string>> outcomes;
    const auto outcome_of = [&](const std::string& rule) -> const auto& {
        auto& files = outcomes[rule];
        if (!files.empty()) return files;
        const Inspection result = inspect(rule + ')', traffic, with_every_list());
        files = result.files;
        files["messages"] = result.messages;
        for (const auto& [name, content] : result.files) files["names"] += name + '\n';
        return files;
    };
    for (const auto& [option, file, text, takes_away, rule] : effect_rows()) {
        const std::string& with = outcome_of(rule + option).at(file);
        const std::string& without = outcome_of(rule).at(file);
        EXPECT_THAT(takes_away ? without : with, testing::HasSubstr(text)) << option;
        EXPECT_THAT(takes_away ? with : without, testing::Not(testing::HasSubstr(text))) << option;
        EXPECT_THAT(outcome_of(rule + option).at("messages"), testing::Not(testing::HasSubstr("^")))
            << option;
    }
}

TEST(Vocabulary, HasNoKeywordWithoutARow) {
    std::set<std::string> untested;
    for (const Vocabulary::Entry& entry : whole_vocabulary().entries()) untested.insert(entry.name);
    for (const KeywordSample& each : keyword_samples())
        for (const KeywordRow& row : each.rows) untested.erase(row.keyword);
    for (const EffectRow& row : effect_rows())
        untested.erase(row.option.substr(0, row.option.find_first_of(":;")));
    if (!lua::is_built_in)
        std::erase_if(untested, [](const auto& name) { return name.starts_with("lua"); });
    EXPECT_THAT(untested, testing::IsEmpty());
}

}  // namespace
}  // namespace hornbill
