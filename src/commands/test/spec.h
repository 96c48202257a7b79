#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/test/check.h"
#include "commands/test/prerequisites.h"

namespace hornbill::rule_test {

// What a test.yaml says, in the form of suricata-verify. Paths start at the working directory.
struct Spec {
    // Throws an Error for what is faulty, or keeps the test from being run at all.
    explicit Spec(std::string_view yaml);

    Excuse skipped;  // then the rest is not read
    std::vector<std::string> arguments;
    std::optional<std::string> capture;
    std::map<std::string, std::string> environment;
    std::optional<std::uint64_t> exit_code;
    std::vector<LogCheck> checks;
    std::vector<std::string> unsupported;  // a line for each check that cannot be made
    Excuse skipped_check;                  // for the last one that is not for this engine
};

// As a POSIX shell splits words and takes quotes off them. Nothing is expanded.
std::optional<std::vector<std::string>> split_as_a_shell(std::string_view text);

}  // namespace hornbill::rule_test
