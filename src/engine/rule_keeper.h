// From rule files to a ruleset: at the start, and again while an engine runs.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "config/config.h"
#include "detect/ruleset.h"
#include "worker/settings.h"

namespace hornbill {

struct RuleRequest {
    RuleSources sources{};
    bool faults_are_fatal = false;  // whatever the configuration says
    std::size_t threads = 1;        // to compile with
};

// Reads the rules that `config` and `sources` name, for a run with these settings.
LoadedRules read_rules(const Settings& settings, const Setting& config, RuleSources sources,
                       Messages& messages);

// Also compiles them, and says what is amiss. Null if the settings turn detection off. It is the
// slow step, so it comes after everything else has been checked.
std::shared_ptr<const Ruleset> prepare_rules(const Settings& settings, const Setting& config,
                                             const RuleRequest& request, Messages& messages);

// The rules of a process that keeps running. For any thread.
class RuleKeeper {
public:
    struct Edition {
        std::shared_ptr<const Ruleset> ruleset;  // null without detection
        Time loaded_at;
    };
    // Moves the workers over to the new rules, and returns when they have left the old.
    using Handover = std::function<void(const std::shared_ptr<const Ruleset>&)>;

    RuleKeeper(const Settings& settings, std::shared_ptr<const Ruleset> first, RuleRequest request,
               std::function<Config()> load_config, Messages& messages);

    // Loads the configuration again for what rules draw on, such as `vars` and `rule-files`.
    // If that fails, this logs and throws an Error, and the old rules stay.
    void reload(const Handover& handover);
    Edition current() const;
    // For what a reload takes over, such as datasets. Throws an Error if detection is disabled.
    void between_reloads(const std::function<void(const Ruleset&)>& use);

private:
    std::shared_ptr<const Ruleset> compile(const Ruleset& old) const;
    void replace_rules(const Handover& handover);

    const Settings& settings_;
    RuleRequest request_;
    std::function<Config()> load_config_;
    Messages& messages_;

    std::mutex reload_mutex_;
    mutable std::mutex edition_mutex_;
    Edition edition_;
};

}  // namespace hornbill
