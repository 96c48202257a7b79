#include "rules/requirements.h"

#include <algorithm>
#include <array>

#include "lua/script.h"
#include "protocol/comparison.h"
#include "rules/arguments.h"

namespace hornbill {
namespace {

std::uint64_t version_number(std::string_view text) {
    std::vector<std::string_view> parts = split(text, '.');
    if (parts.empty() || parts.size() > 3) throw Error{"requires: '{}' is not a version", text};
    parts.resize(3, "0");
    std::uint64_t number = 0;
    for (const std::string_view part : parts)
        number = number << 16U | parse_number(part, UINT16_MAX);
    return number;
}

}  // namespace

bool version_passes_all(std::string_view tests) {
    bool passes = true;
    if (tests.empty()) throw Error{"requires: a version is missing"};
    while (!tests.empty()) {
        const std::string_view sign = tests.substr(0, tests.find_first_not_of("<>="));
        if (sign.empty()) throw Error{"requires: '{}' should start with <, <=, > or >=", tests};
        tests.remove_prefix(sign.size());
        const std::string_view version = tests.substr(0, tests.find_first_of("<>"));
        tests.remove_prefix(version.size());
        const std::uint64_t wanted = version_number(version);
        const std::uint64_t own = version_number(suricata_version);
        passes = one_of<bool>(sign, {{"<", own < wanted},
                                     {"<=", own <= wanted},
                                     {">", own > wanted},
                                     {">=", own >= wanted}}) &&
                 passes;
    }
    return passes;
}

std::vector<std::string_view> provided_features(const Vocabulary& vocabulary,
                                                const RuleFacts& run) {
    std::vector<std::string_view> features{"geoip"};
    if (vocabulary.find("ja3.hash") != nullptr) features.emplace_back("ja3");
    if (vocabulary.find("ja4.hash") != nullptr) features.emplace_back("ja4");
    if (lua::is_built_in) features.emplace_back("lua");
    if (run.has_file_store) features.emplace_back("output::file-store");
    return features;
}

bool requirements_are_met(std::string_view text, const RuleContext& context) {
    Arguments arguments{text};
    bool met = true;
    if (const auto version = arguments.value("version")) {
        met = false;
        for (const std::string_view tests : split(*version, '|'))
            met = version_passes_all(tests) || met;
    }
    if (arguments.value("version")) throw Error{"requires: version may be given only once"};
    while (const auto keyword = arguments.value("keyword"))
        met = met && context.vocabulary.find(*keyword) != nullptr;
    while (const auto feature = arguments.value("feature"))
        met = met &&
              std::ranges::count(provided_features(context.vocabulary, context.run), *feature) > 0;
    // What a later Suricata may define is not met here.
    return met && arguments.empty();
}

}  // namespace hornbill
