#pragma once

#include <functional>
#include <mutex>

#include "cli/options.h"
#include "detect/rule_id_map.h"
#include "threads/topology.h"
#include "worker/settings.h"

namespace hornbill {

// The rules of an engine that keeps running, and their reloading. For any thread.
class RuleKeeper {
public:
    struct Edition {
        std::shared_ptr<const Ruleset> ruleset;  // null without detection
        Time loaded_at;
    };
    // Moves the workers over to the new rules, and returns when they have left the old.
    using Handover = std::function<void(const RuleIdMap&)>;

    // The settings have their first rules.
    RuleKeeper(Settings& settings, const Options& options, const Topology& topology,
               Messages& messages, Handover handover);

    // Reads the configuration again for what rules draw on, such as `vars` and `rule-files`.
    // If that fails, this logs and throws an Error, and the old rules stay.
    void reload();
    Edition current() const;

private:
    std::shared_ptr<const Ruleset> compile(const Ruleset& old) const;
    void replace_rules();

    Settings& settings_;
    const Options& options_;
    std::size_t threads_;
    Messages& messages_;
    Handover handover_;

    std::mutex reload_mutex_;
    mutable std::mutex edition_mutex_;
    Edition edition_;
};

}  // namespace hornbill
