#include "commands/test/prerequisites.h"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "commands/installation.h"
#include "lua/script.h"
#include "rules/requirements.h"

namespace hornbill::rule_test {
namespace {

// By the names in Suricata's `--build-info`.
bool has_feature(const YamlNode& name) {
    constexpr std::string_view of_every_suricata_8 =
        "HAVE_LIBJANSSON HAVE_HTP_URI_NORMALIZE_HOOK HTTP2_DECOMPRESSION LIBNET1.1 RUST";
    const std::string all = fmt::format("{} {}{}", build_features(), of_every_suricata_8,
                                        lua::is_built_in ? " HAVE_LUA" : "");
    return std::ranges::count(split(all, ' '), name.text()) > 0;
}

bool version_is(std::string_view sign, const YamlNode& version) {
    const std::string& text = version.text();
    try {
        return version_passes_all(fmt::format("{}{}", sign, text));
    } catch (const Error&) {
        version.refuse(fmt::format("'{}' is not a version", text));
    }
}

// 8 stands for every 8.x.y.
bool version_starts_with(const YamlNode& version) {
    return version_is(">=", version) &&
           fmt::format("{}.", suricata_version).starts_with(version.text() + '.');
}

struct System {
    std::string os, processor;
};

System this_system() {
    utsname system{};
    uname(&system);
    return {std::data(system.sysname), std::data(system.machine)};
}

struct Prerequisite {
    std::string_view key;
    bool (*is_met)(const YamlNode& value);
};

constexpr auto prerequisites = std::to_array<Prerequisite>({
    {"min-version", [](const YamlNode& value) { return version_is(">=", value); }},
    {"lt-version", [](const YamlNode& value) { return version_is("<", value); }},
    {"gt-version", [](const YamlNode& value) { return version_is(">", value); }},
    {"version", version_starts_with},
    {"features", has_feature},
    {"feature", has_feature},
    {"files", [](const YamlNode& value) { return std::filesystem::exists(value.text()); }},
    {"env", [](const YamlNode& value) { return std::getenv(value.text().c_str()) != nullptr; }},
    {"os", [](const YamlNode& value) { return equals_nocase(value.text(), this_system().os); }},
    {"arch", [](const YamlNode& value) { return value.text() == this_system().processor; }},
    {"pcap", [](const YamlNode&) { return true; }},  // it only says that there is none
});

Excuse first_unmet(const YamlNode& map, std::span<const Prerequisite> rows) {
    for (const auto& [key, is_met] : rows)
        if (const YamlNode* values = map.find(key))
            for (const YamlNode& value : values->items())
                if (!is_met(value)) return fmt::format("it requires {}: {}", key, value.text());
    return std::nullopt;
}

}  // namespace

Excuse unmet_requirement(const YamlNode& map) {
    constexpr std::size_t rows_outside_requires = 6;
    if (Excuse excuse = first_unmet(map, std::span{prerequisites}.first(rows_outside_requires)))
        return excuse;
    const YamlNode* section = map.find("requires");
    if (section == nullptr) return std::nullopt;
    if (Excuse excuse = first_unmet(*section, prerequisites)) return excuse;
    std::array<std::string_view, prerequisites.size()> keys;
    std::ranges::transform(prerequisites, keys.begin(), &Prerequisite::key);
    section->expect_keys(keys);
    return std::nullopt;
}

Excuse reason_to_skip(const YamlNode& skip) {
    if (skip.is_null() || skip.as_flag() == false) return std::nullopt;
    if (skip.is_scalar()) return "it says skip: " + skip.text();
    constexpr std::array<std::string_view, 3> keys{"feature", "uid", "msg"};
    for (const YamlNode& item : skip.items()) {
        item.expect_keys(keys);
        const YamlNode* feature = item.find("feature");
        const YamlNode* user = item.find("uid");
        if ((feature == nullptr || !has_feature(*feature)) &&
            (user == nullptr || user->count() != geteuid()))
            continue;
        if (const YamlNode* message = item.find("msg")) return message->text();
        return feature != nullptr ? "it is not for a build with " + feature->text()
                                  : "it is not for this user";
    }
    return std::nullopt;
}

}  // namespace hornbill::rule_test
