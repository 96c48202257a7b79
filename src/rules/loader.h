#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/messages.h"
#include "rules/rule.h"
#include "rules/rule_context.h"

namespace hornbill {

struct RuleSources {
    std::optional<std::string> only;  // the first -S: instead of the configured files
    std::vector<std::string> extra;   // -s, and each further -S: besides those
    std::string data_directory{};     // instead of default-data-dir
    RuleFacts run{};
    const RuleContext* predecessor = nullptr;  // in a reload
    bool keeps_text = true;                    // which is a third of the rules' memory
    // Sees each rule with the path of its file, before it is parsed.
    std::function<void(const std::string&, const Line&)> on_rule{};
    std::vector<std::string> indicator_files{};  // --ioc: besides the configured ones
};

struct LoadedRules {
    struct Refused {
        std::string text, file;
        std::size_t line;
        std::string cause;
    };

    std::vector<std::string> files;
    std::vector<Refused> refused;
    std::unique_ptr<RuleContext> context;
    std::vector<std::unique_ptr<Rule>> rules;
    std::size_t loaded = 0, failed = 0, skipped = 0;  // rules as written
    std::size_t built_in = 0;                         // of those loaded, the ones for indicators
    std::size_t other_faults = 0;                     // in companion files, or files not found
};

// Reports each faulty rule and loads the others. Throws an Error if a file named on the command
// line cannot be read.
LoadedRules load_rules(const Setting& config, const RuleSources& sources,
                       const ProtocolList& protocols, Messages& messages);

}  // namespace hornbill
