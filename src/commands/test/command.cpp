#include "commands/test/command.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/words.h"
#include "commands/test/junit.h"
#include "commands/test/rehearsal.h"
#include "commands/test/runner.h"
#include "commands/test/yaml_tree.h"
#include "threads/machine.h"

namespace hornbill {
namespace rule_test {
namespace {

// In the order of their names, and without following links. A folder with one of the other two
// files was meant as a test, and is to be named as broken.
std::set<std::filesystem::path> tests_under(const std::filesystem::path& path) {
    const auto marks_a_test = [](const std::filesystem::path& file) {
        const std::string name = lowercase(file.filename().native());
        return name == test_file_name || name == "test.yml" || name == "check.sh";
    };
    if (!exists(path)) throw Error{"there is no such file or folder"};
    if (!is_directory(path) && marks_a_test(path))
        return {path.has_parent_path() ? path.parent_path() : "."};
    std::set<std::filesystem::path> folders;
    if (is_directory(path))
        for (std::filesystem::recursive_directory_iterator entry{path}; entry != end(entry);
             ++entry) {
            if (entry->path().filename().native().starts_with('.'))
                entry.disable_recursion_pending();
            if (marks_a_test(*entry)) folders.insert(entry->path().parent_path());
        }
    if (folders.empty()) throw Error{"there is no {} in it", test_file_name};
    return folders;
}

void print_result(const Result& result, const Terminal& terminal) {
    using enum Terminal::Style;
    constexpr std::array words{"PASS ", "FAIL ", "ERROR", "SKIP "};
    constexpr std::array styles{green, red, red, yellow};
    const auto status = static_cast<std::size_t>(result.status);
    fmt::print("{} {}\n", terminal.styled(styles.at(status), words.at(status)),
               printable(result.name));
    for (const std::string& line : result.lines)
        fmt::print("{}{}\n", line.empty() ? "" : "      ", printable(line));
}

unsigned number_of(const Options& options, std::string_view flag, std::size_t usual,
                   unsigned highest) {
    const std::optional<std::string> text = options.own(flag);
    if (!text) return static_cast<unsigned>(usual);
    const auto number = parse_integer<unsigned>(*text);
    if (!number || number == 0U || number > highest)
        throw Error{"--{}: expected a number from 1 to {}, not '{}'", flag, highest, *text};
    return *number;
}

void run_tests(const Invocation& call) {
    using enum Result::Status;
    const Options& options = call.options;
    if (options.operands.empty()) throw Error{"name the tests: hornbill test PATH..."};
    const Runner runner{.test = [&] { return rehearse(call); },
                        .jobs = number_of(options, "jobs", Machine{}.topology().capacity(), 512),
                        .most_seconds = number_of(options, "timeout", 120, 86400)};
    const Terminal terminal{stdout};
    std::vector<Result> results;
    const auto report = [&](Result result) {
        print_result(results.emplace_back(std::move(result)), terminal);
        std::fflush(stdout);
    };
    std::vector<std::string> folders;
    for (const std::string& path : options.operands) {
        try {
            std::ranges::copy(tests_under(path), std::back_inserter(folders));
        } catch (const std::runtime_error& error) {
            report({broken, {error.what()}, path});
        }
    }
    runner.run(folders, report);

    fmt::print("\n{} passed, {} failed, {}, {} skipped\n", count_of(results, passed),
               count_of(results, failed), counted(count_of(results, broken), "error"),
               count_of(results, skipped));
    std::fflush(stdout);
    if (const auto file = options.own("junit")) replace_file(*file, as_junit(results));
    if (const std::size_t bad = count_of(results, failed) + count_of(results, broken); bad > 0)
        throw Error{"{} of {} did not pass", bad, counted(results.size(), "test")};
    if (count_of(results, passed) == 0) throw Error{"every test was skipped"};
}

constexpr auto test_flags = std::to_array<Flag>({
    {'\0', "junit", "FILE", "also write the results as JUnit XML"},
    {'\0', "jobs", "N", "run so many tests at a time (default: one for each CPU)"},
    {'\0', "timeout", "SECONDS", "the longest that a test may take (default: 120)"},
});

}  // namespace
}  // namespace rule_test

constinit const Command test_command{
    .name = "test",
    .synopsis = "PATH... [--junit FILE]",
    .help = "run the rule tests in these folders",
    .run = rule_test::run_tests,
    .own_flags = rule_test::test_flags,
    .takes_common_flags = false,
    .details =
        "Runs each folder under PATH that has a test.yaml in the form of suricata-verify, with "
        "its\n"
        "rules and its capture. The status is 0 if some tests pass and the others are skipped.\n",
};

}  // namespace hornbill
