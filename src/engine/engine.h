#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/pipeline.h"
#include "output/blind_spots.h"

namespace hornbill {

// With the parsers that these rules, if any, and the outputs need.
Recogniser make_recogniser(const Settings& settings, const Ruleset* rules, const KeyStore& keys);

// One run, from its sources to its outputs. What it has to say goes to `messages`.
class Engine {
public:
    // What these point to must outlive the engine.
    struct Parts {
        std::shared_ptr<const Ruleset> rules{};  // null for no detection
        std::vector<Source*> sources;            // one, unless each worker reads its own
        ThreadGroup* threads = nullptr;          // without them, the caller of `run` does it all
        // A rehearsal touches no log, saves no dataset and gives no closing warnings.
        bool is_rehearsal = false;
        Onlooker onlooker{};      // gets the lines that it would have logged
        bool is_traced = false;   // for `project`
        bool is_endless = false;  // as a sensor's input is; its key logs are then followed
        const KeyStore* secrets = nullptr;  // besides those of its key logs and its captures
        bool saves_datasets = true;

        Rejecter* rejecter = nullptr;
        std::string_view cure_for_drops{};

        std::function<void()> on_start{};  // when the threads are in their places
        // After a run without a failure, and before the closing warnings.
        std::function<void(const Engine&, const Stats&)> on_end{};
    };

    // Throws an Error for anything that it refuses. Opening the logs is the last step.
    Engine(const Settings& settings, Parts parts, Messages& messages);

    // Once. Returns the final counters. Whatever fails, what has been read is inspected, the logs
    // are closed, the datasets saved and the closing warnings given; then the first failure is
    // thrown.
    Stats run();

    // These are for any other thread. `reload`, `send` and `counters` wait for the run to begin.

    // Ends the input early.
    void stop() { pipeline_.stop(); }
    // For an engine that has rules. Returns once no worker uses those any more.
    void reload(std::shared_ptr<const Ruleset> rules);
    // Returns false if the run has ended first. It throws what the errand's turn has thrown.
    bool send(const Errand& errand);
    // After another program has rotated the logs.
    void reopen() { logs_.reopen(); }
    StatsReport counters() { return pipeline_.survey(); }
    // The memory caps, also before and after the run.
    MemoryBudget& budget() { return budget_; }
    const MemoryBudget& budget() const { return budget_; }

    // These are for after the run.

    const Ruleset* rules() const { return parts_.rules.get(); }
    const AlertTally& alerts() const { return pipeline_.alerts(); }
    const KeyStore& keys() const { return key_feed_.keys(); }
    RuleProfile rule_profile() const { return pipeline_.rule_profile(); }
    // Of a traced run, on so many cores.
    Projection project(std::size_t cores) const { return pipeline_.project(cores); }
    // Of the thread at this position in the layout.
    ThreadUsage usage(std::size_t thread) const { return pipeline_.usage(thread); }

private:
    LogWriter open_logs() const;
    void warn_meanwhile(const Stats& stats);

    MemoryBudget budget_;
    const Settings& settings_;
    Messages& messages_;
    Parts parts_;
    std::mutex rules_mutex_;
    const Layout layout_;
    KeyFeed key_feed_;
    Recogniser recogniser_;
    BlindSpots blind_spots_;
    Pipeline pipeline_;
    LogWriter logs_;
};

}  // namespace hornbill
