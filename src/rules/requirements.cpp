#include "rules/requirements.h"

#include <array>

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

// Such as `>= 7.0.4 < 8`.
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

bool has_feature(std::string_view feature, const RuleContext& context) {
    if (feature == "ja3" || feature == "ja4")
        return context.vocabulary.find(fmt::format("{}.hash", feature)) != nullptr;
    return feature == "geoip" || (feature == "output::file-store" && context.run.has_file_store);
}

}  // namespace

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
        met = met && has_feature(*feature, context);
    // What a later Suricata may define is not met here.
    return met && arguments.empty();
}

}  // namespace hornbill
