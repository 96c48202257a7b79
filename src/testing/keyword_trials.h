// Turns the rows of keyword_rows.h into rules, and has the settings and lists that they need.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/protocols.h"
#include "rules/vocabulary.h"
#include "testing/engine_rig.h"
#include "testing/keyword_rows.h"

namespace hornbill {

inline const Vocabulary& whole_vocabulary() {
    static const ProtocolList protocols{all_protocols(), {}};
    static const Vocabulary vocabulary{protocols};
    return vocabulary;
}

inline RigSettings with_every_list() {
    return {
        "packet-alert-max: 999\n"
        "app-layer.protocols.pgsql.enabled: yes\n"
        "app-layer.protocols.modbus.enabled: yes\n"
        "app-layer.protocols.dnp3.enabled: yes\n"
        "app-layer.protocols.smtp.mime: {decode-mime: yes, extract-urls: yes}\n"
        "geoip-database: $DIR/countries\n"
        "reputation-categories-file: $DIR/categories\n"
        "reputation-files: [$DIR/scores]\n"
        "outputs.2: {file-store: {enabled: yes, version: 2}}\n"
        "outputs.3: {tls-store: {enabled: yes}}\n"
        "outputs.4: {eve-log: {enabled: yes, filename: verbose.json, types: [alert: {metadata: "
        "{rule: {reference: yes}}}]}}",
        {{"countries", sample::one_country_database()},
         {"categories", "1,Bad,Known to be bad"},
         {"scores", "10.0.0.1,1,10"},
         {"hosts", "10.0.0.1"},
         {"yes.lua",
          "function init() return {} end function match() return 1 end "
          "function transform(input) return input:reverse(), #input end"},
         {"rated", "10.0.0.1,100"},
         {"md5", "a7966bf58e23583c9a5a4059383ff850"},
         {"sha1", "7b4758d4baa20873585b9597c7cb9ace2d690ab8"},
         {"sha256", "37980c33951de6b0e450c3701b219bfeee930544705f637cd1158b63827bb390"}}};
}

struct Trial {
    std::string options;
    bool alerts;
};

// With each of the keyword's names, unless the row spells its options out.
inline std::vector<Trial> trials_of(const KeywordRow& row) {
    const Vocabulary::Entry& entry = whole_vocabulary().at(row.keyword);
    std::vector<std::string_view> names = entry.aliases;
    names.emplace_back(entry.name);
    std::vector<Trial> trials;
    for (const auto& [text, alerts] : {Trial{row.hit, true}, Trial{row.miss, false}}) {
        if (text.ends_with(';')) {
            EXPECT_THAT(text, testing::ContainsRegex("(^| )" + row.keyword + "[:;]"));
            trials.push_back({text, alerts});
            continue;
        }
        const std::string content =
            fmt::format(R"(content:"{}";{})", text, alerts ? " startswith; endswith;" : "");
        for (const std::string_view name : names) {
            std::string options = fmt::format("{}:{};", name, text);
            if (entry.kind == "sticky buffer") options = fmt::format("{}; {}", name, content);
            if (entry.kind == "content modifier") options = fmt::format("{} {};", content, name);
            trials.push_back({options, alerts});
        }
    }
    return trials;
}

}  // namespace hornbill
