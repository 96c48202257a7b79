#pragma once

#include <memory>
#include <vector>

#include "rules/rule.h"
#include "rules/rule_context.h"
#include "rules/rule_file.h"

namespace hornbill {

struct HeaderWords {
    std::string_view action, protocol, source, source_ports, arrow, destination, destination_ports;
};

struct RuleOption {
    std::string_view text;  // all of it, less the semicolon
    std::string_view name, argument;
    bool has_colon;
};

struct RuleParts {
    // The options as they are written, with semicolons between them.
    std::string text_of(OptionSet origin) const;

    HeaderWords header;
    std::vector<RuleOption> options;
};

// Into views of the text. Throws a LocatedError.
RuleParts split_rule(std::string_view text);

// For a fault of a whole rule: at the first keyword that it names, or else at the rule's end.
LocatedError locate_in_rule(const Error& error, std::string_view text);

// One rule's text into rules: two for `<>`, one for each way. Throws a LocatedError or
// RuleSkipped. Files that it names are found in `directory`.
std::vector<std::unique_ptr<Rule>> parse_rule(std::string_view text, RuleContext& context,
                                              std::string_view directory = ".");

}  // namespace hornbill
