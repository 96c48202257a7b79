#include "commands/test/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"

namespace hornbill::rule_test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The others capture live, serve, delete, write or print.
constexpr auto flags_for_tests = std::to_array<std::string_view>(
    {"-r", "-c", "-S", "-s", "-k", "-F", "-T", "--set", "--include", "--data-dir", "--simulate-ips",
     "--disable-detection", "--init-errors-fatal", "--strict-rule-keywords",
     "--pcap-file-recursive", "--tls-keys", "--ioc", "--extract-files",
     // These make no difference.
     "-l", "-v", "--quiet", "--runmode", "--threads", "--no-random"});

// They turn the built-in configuration into Suricata's stock one, which tests assume; and keep the
// files of a sensor on this machine out of it.
constexpr auto stock_settings = std::to_array<std::string_view>({
    "vars.address-groups.EXTERNAL_NET=!$HOME_NET",
    "stream.midstream=no",
    "stream.async-oneside=no",
    "stream.reassembly.depth=1 MiB",
    "app-layer.protocols.http.libhtp.default-config.request-body-limit=100 KiB",
    "app-layer.protocols.http.libhtp.default-config.response-body-limit=100 KiB",
    "app-layer.protocols.http.libhtp.default-config.http-body-inline=auto",
    "app-layer.protocols.smb.detection-ports.dp=139, 445",
    "decoder.teredo.ports=$TEREDO_PORTS",
    "decoder.vxlan.ports=$VXLAN_PORTS",
    "decoder.geneve.ports=$GENEVE_PORTS",
    "outputs.eve-log.types.dhcp.extended=no",
    "rule-files=",
    "threshold-file=/dev/null",
    "default-data-dir=.",
});

std::string with_variables(std::string word) {
    const auto put = [&](std::string_view name, std::string_view value) {
        for (const std::string& mark : {fmt::format("${{{}}}", name), fmt::format("${}", name)})
            for (std::size_t at = 0; (at = word.find(mark, at)) != std::string::npos;
                 at += value.size())
                word.replace(at, mark.size(), value);
    };
    put("OUTPUT_DIR", nominal_log_directory);
    put("TEST_DIR", fs::current_path().native());
    return word;
}

Options parse_words(Words words, const Invocation& call) try {
    words.insert(words.begin(), "hornbill");
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    Options options = call.parse_options(std::span{pointers}.first(words.size()));
    if (options.command != nullptr)
        throw Error{"a test cannot run hornbill {}", options.command->name};
    for (const std::string& flag : options.flags)
        if (std::ranges::count(flags_for_tests, flag) == 0)
            throw Error{"{} is not supported in a test", flag};
    return options;
} catch (const Error& error) {
    throw Error{"{}: args: {}", test_file_name, error.what()};
}

Words files_ending_in(std::initializer_list<std::string_view> endings) {
    Words names;
    for (const fs::directory_entry& entry : fs::directory_iterator{"."}) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.') &&
            std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); }))
            names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

std::string capture_of(const Spec& spec) {
    if (spec.capture) return with_variables(*spec.capture);
    const Words found = files_ending_in({".pcap", ".pcapng", ".cap", ".pcap.gz", ".pcapng.gz"});
    if (found.empty()) throw Error{"the folder has no capture; add one, or name it with `pcap`"};
    if (found.size() > 1)
        throw Error{"the folder has the captures {}; name one with `pcap`", fmt::join(found, ", ")};
    return found.front();
}

}  // namespace

bool has_flag(const Options& options, std::string_view spelling) {
    return std::ranges::count(options.flags, spelling) > 0;
}

Options options_of(const Spec& spec, const Invocation& call) {
    Words own;
    std::ranges::transform(spec.arguments, std::back_inserter(own), with_variables);
    const Options given = parse_words(own, call);

    Words words;
    const auto add = [&](std::string_view flag, std::string_view value) {
        words.insert(words.end(), {std::string{flag}, std::string{value}});
    };
    if (!has_flag(given, "-c")) {
        if (fs::exists("suricata.yaml")) {
            add("-c", "suricata.yaml");
        } else {
            for (const std::string_view setting : stock_settings) add("--set", setting);
        }
    }
    if (!has_flag(given, "-r") && !has_flag(given, "-T")) add("-r", capture_of(spec));
    if (!has_flag(given, "-S")) {
        if (!files_ending_in({".rules"}).empty()) {
            add("-S", "*.rules");
        } else if (has_flag(given, "--ioc")) {
            add("-S", "/dev/null");
        } else if (!has_flag(given, "-s")) {
            words.emplace_back("--disable-detection");
        }
    }
    // A convention of suricata-verify.
    if (fs::current_path().filename().native().find("ips") != std::string::npos)
        words.emplace_back("--simulate-ips");
    words.insert(words.end(), own.begin(), own.end());
    return parse_words(std::move(words), call);
}

}  // namespace hornbill::rule_test
