// What the configuration says about rules, and about the lists that they draw on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/row.h"
#include "config/variables.h"
#include "rules/lists/dataset.h"
#include "rules/rule.h"

namespace hornbill {

// With paths from the root.
extern const SettingRows rule_rows;

struct RuleSettings {
    // A set that the configuration declares.
    struct Set {
        std::optional<DatasetSpec::Type> type;
        std::string load, save, state;
        std::uint64_t memcap;
    };

    // The keywords that refuse a name which they do not know.
    struct Strictness {
        bool classes = false, references = false, events = false;
    };

    // Throws an Error for a faulty setting.
    explicit RuleSettings(const Setting& config = {});

    Variables variables;
    std::string rule_directory;
    std::vector<std::string> rule_files, indicator_files;
    std::string classification_file, reference_file, threshold_file;
    bool faults_are_fatal{};
    Strictness strict;
    std::vector<Action> action_order;
    std::uint32_t match_limit{};

    bool allows_scripts{}, scripts_are_unrestricted{};
    std::uint64_t script_bytes{}, script_instructions{};

    std::string data_directory;
    std::map<std::string, Set> sets;
    std::uint64_t set_memcap = UINT64_MAX;
    bool rules_may_write{}, rules_may_write_anywhere{};
    std::string reputation_categories, reputation_directory;
    std::vector<std::string> reputation_files;
    std::string countries_file, public_suffix_file;
};

}  // namespace hornbill
