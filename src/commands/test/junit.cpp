#include "commands/test/junit.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"

namespace hornbill::rule_test {
namespace {

// XML 1.0 has no way to write most control characters, not even as references (section 2.2).
std::string xml_text(std::string_view text) {
    std::string escaped;
    for (const char c : printable(text)) {
        switch (c) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            default: escaped += c;
        }
        // Nor has it U+FFFE and U+FFFF.
        if (escaped.ends_with("\xef\xbf\xbe") || escaped.ends_with("\xef\xbf\xbf"))
            escaped.back() = '\xbd';
    }
    return escaped;
}

std::string test_case(const Result& result) {
    constexpr std::array elements{"system-out", "failure", "error", "skipped"};
    const std::string start =
        fmt::format(R"(    <testcase classname="hornbill" name="{}" time="{:.3f}")",
                    xml_text(result.name), result.seconds);
    if (result.lines.empty()) return start + "/>\n";
    std::string body;
    for (const std::string& line : result.lines) body += xml_text(line) + '\n';
    const std::string message = result.status == Result::Status::passed
                                    ? ""
                                    : fmt::format(R"( message="{}")", cut(body, '\n').before);
    return fmt::format("{0}>\n      <{1}{2}>{3}</{1}>\n    </testcase>\n", start,
                       elements.at(static_cast<std::size_t>(result.status)), message, body);
}

}  // namespace

std::string as_junit(std::span<const Result> results) {
    using enum Result::Status;
    std::string cases;
    double seconds = 0;
    for (const Result& result : results) {
        cases += test_case(result);
        seconds += result.seconds;
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="hornbill" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                       results.size(), count_of(results, failed), count_of(results, broken),
                       count_of(results, skipped), seconds, cases);
}

}  // namespace hornbill::rule_test
