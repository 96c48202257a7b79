#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string_view>

#include "engine/engine.h"
#include "engine/rule_keeper.h"
#include "service/control_socket.h"
#include "service/metrics_server.h"
#include "service/signals.h"

namespace hornbill {

// Lets signals and the control socket act on an engine, or on one engine after another.
class Service {
public:
    // What these point to must outlive the service.
    struct Parts {
        Setting config;
        RuleKeeper* rules = nullptr;            // null if they are never reloaded
        const ControlSocket* socket = nullptr;  // it needs `rules`
        ThreadGroup* threads = nullptr;         // for the places of the service's own
        std::string_view running_mode{}, capture_mode{};
        std::string metrics_address{};   // it counts only with `rules`, for a run that lasts
        ControlCommands own_commands{};  // besides those that every service has
        std::function<void()> on_stop{}, on_reopening{};
    };

    Service(Parts parts, Messages& messages) : parts_{std::move(parts)}, messages_{messages} {}

    // Starts the threads that listen. It must come before any other thread, unless `Signals::hold`
    // has been called. `run` does it if need be.
    void listen();
    // Runs the engine. Unless it `takes_new_rules`, a reload applies only to the next.
    void run(Engine& engine, bool takes_new_rules);

    // The rest is for any thread.

    void stop();
    void reopen();
    // If it fails, it logs and throws an Error.
    void reload();
    // Of the engine that runs, or else of the last that has ended well.
    StatsReport counters();
    // These two throw an Error if no engine runs.
    void send(const Errand& errand);
    void with_budget(const std::function<void(MemoryBudget&)>& use);
    // As those parts of an errand, for datasets, which are there without an engine too.
    void in_turn(const std::function<void()>& step, const std::function<void()>& afterwards = {});
    const Parts& parts() const { return parts_; }

private:
    void attach(Engine* engine, bool takes_new_rules);
    Engine& running_engine() const;
    void take_place(std::string_view name) const;

    Parts parts_;
    Messages& messages_;

    std::shared_mutex mutex_;  // shared, so that a slow command holds up no signal
    std::condition_variable_any engine_changed_;
    Engine* engine_ = nullptr;
    bool takes_new_rules_ = false;
    StatsReport last_counters_{};

    std::optional<Signals> signals_;
    std::optional<ControlServer> server_;
    std::optional<MetricsServer> metrics_;
};

}  // namespace hornbill
