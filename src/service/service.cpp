#include "service/service.h"

#include "base/error.h"
#include "service/control_commands.h"

namespace hornbill {

void Service::listen() {
    const auto try_to_reload = [this] {
        try {
            reload();
        } catch (const Error&) {
            return;  // it has been logged
        }
    };
    signals_.emplace([this] { take_place({}); },
                     Signals::Handlers{[this] { stop(); }, [this] { reopen(); }, try_to_reload});
    if (parts_.socket != nullptr) {
        ControlCommands commands = common_commands(*this);
        commands.merge(parts_.own_commands);
        server_.emplace(*parts_.socket, std::move(commands), [this] { take_place("control"); });
    }
    if (!parts_.metrics_address.empty() && parts_.rules != nullptr)
        metrics_.emplace(
            parts_.metrics_address, [this] { return counters(); },
            [this] { take_place("metrics"); });
}

void Service::take_place(std::string_view name) const {
    if (parts_.threads == nullptr) return;
    ThreadPlan plan = parts_.threads->layout().signal_thread();
    if (!name.empty()) plan.name = name;
    parts_.threads->take_place(plan);
}

void Service::run(Engine& engine, bool takes_new_rules) {
    attach(&engine, takes_new_rules);
    const auto detach = [](Service* service) { service->attach(nullptr, false); };
    const std::unique_ptr<Service, decltype(detach)> attached{this};
    if (!signals_) listen();
    engine.run();
    const std::scoped_lock lock{mutex_};
    last_counters_ = engine.counters();
}

void Service::attach(Engine* engine, bool takes_new_rules) {
    const std::scoped_lock lock{mutex_};
    engine_ = engine;
    takes_new_rules_ = takes_new_rules;
    engine_changed_.notify_all();
}

void Service::stop() {
    if (parts_.on_stop) parts_.on_stop();
    const std::shared_lock lock{mutex_};
    if (engine_ != nullptr) engine_->stop();
}

void Service::reopen() {
    if (const std::shared_lock lock{mutex_}; engine_ != nullptr) engine_->reopen();
    if (parts_.on_reopening) parts_.on_reopening();
}

void Service::reload() {
    if (parts_.rules == nullptr)
        return messages_.warning("a capture keeps the rules that it began with");
    parts_.rules->reload([&](const std::shared_ptr<const Ruleset>& rules) {
        const std::shared_lock lock{mutex_};
        if (takes_new_rules_) engine_->reload(rules);
    });
}

Engine& Service::running_engine() const {
    if (engine_ == nullptr) throw Error{"no capture is being read"};
    return *engine_;
}

void Service::send(const Errand& errand) {
    const std::shared_lock lock{mutex_};
    if (!running_engine().send(errand)) throw Error{"the capture has ended"};
}

void Service::with_budget(const std::function<void(MemoryBudget&)>& use) {
    const std::shared_lock lock{mutex_};
    use(running_engine().budget());
}

void Service::in_turn(const std::function<void()>& step, const std::function<void()>& afterwards) {
    const Errand errand{.in_turn = [&](HostState&) { step(); }, .afterwards = afterwards};
    std::shared_lock lock{mutex_};
    for (; engine_ != nullptr; engine_changed_.wait(lock))
        if (engine_->send(errand)) return;
    step();
    if (afterwards) afterwards();
}

StatsReport Service::counters() {
    const std::shared_lock lock{mutex_};
    return engine_ != nullptr ? engine_->counters() : last_counters_;
}

}  // namespace hornbill
