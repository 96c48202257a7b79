#include "commands/tune/command.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>

#include "app/protocols.h"
#include "base/error.h"
#include "base/file.h"
#include "base/terminal.h"
#include "commands/layout/view.h"
#include "commands/setup.h"
#include "commands/tune/chart.h"
#include "commands/tune/report.h"
#include "commands/tune/trial.h"
#include "rules/arguments.h"
#include "service/account.h"

namespace hornbill {
namespace {

// Two rounds give a spread, and are run even if they overrun the budget.
constexpr std::size_t fewest_rounds = 2;
constexpr std::size_t planned_rounds = 8;
constexpr std::size_t most_rounds = 30;

class Budget {
public:
    explicit Budget(std::chrono::duration<double> total) : total_{total.count()} {}

    double total() const { return total_; }
    double spent() const {
        return std::chrono::duration<double>{std::chrono::steady_clock::now() - start_}.count();
    }
    double left() const { return std::max(total_ - spent(), 0.0); }

private:
    double total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void require_repeatable(const std::string& path) {
    std::error_code left_to_open;
    if (path == "-" || std::filesystem::is_other(path, left_to_open))
        throw Error{"tune reads the capture many times, so {} will not do; save it to a file",
                    path};
}

// A system may say that it can pin, and then forbid it.
bool pinning_works(const Machine& machine, Messages& messages) try {
    machine.pin_this_thread(machine.topology().usable());
    return true;
} catch (const Error& error) {
    messages.warning("cannot pin threads: {}; only unpinned layouts are measured", error.what());
    return false;
}

// As many packets as let all layouts run the planned rounds, judging by the speed of one thread
// and a cautious guess at what more of them gain.
Portion choose_portion(const Trials& trials, const std::vector<Contender>& contenders,
                       const Topology& topology, const Budget& budget, Messages& messages) {
    using Duration = std::chrono::duration<double>;
    const Timing probe =
        trials.run(contenders.front().layout, {.time = Duration{budget.total() / 30}});
    if (probe.packets == 0) throw Error{"the capture has no packets to measure with"};
    double cost = 0;  // of a round, in trials of one thread
    for (const Contender& contender : contenders)
        cost +=
            1 / std::sqrt(static_cast<double>(std::min(contender.workers(), topology.capacity())));
    const double packets =
        static_cast<double>(probe.packets) / probe.seconds * budget.left() / cost / planned_rounds;
    return {trials.warm_up({static_cast<std::uint64_t>(packets) + 1, Duration{budget.total() / 5}},
                           messages)};
}

// Each round runs every layout once, in a new order, so that a busy spell of the machine or a
// warming CPU falls on all alike.
std::vector<Score> measure(const Trials& trials, const std::vector<Contender>& contenders,
                           const Portion& portion, const Topology& topology, const Budget& budget) {
    std::vector<std::vector<Timing>> timings(contenders.size());
    std::vector<std::size_t> order(contenders.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random{std::random_device{}()};
    const Terminal terminal{stderr};
    const std::string clear_line = terminal.redraws() ? fmt::format("\r{}", terminal.eraser()) : "";
    double longest_round = 0;
    for (std::size_t round = 1;
         round <= most_rounds && (round <= fewest_rounds || longest_round < budget.left());
         ++round) {
        const double began = budget.spent();
        std::ranges::shuffle(order, random);
        for (const std::size_t index : order) {
            if (terminal.redraws())
                fmt::print(stderr, "{}round {}, {:.0f} of {:.0f} s: {}", clear_line, round,
                           budget.spent(), budget.total(), contenders[index].title());
            timings[index].push_back(trials.run(contenders[index].layout, portion));
        }
        longest_round = std::max(longest_round, budget.spent() - began);
        fmt::print(stderr, "{}round {} done, {:.0f} of {:.0f} s\n", clear_line, round,
                   budget.spent(), budget.total());
    }
    std::vector<Score> scores;
    scores.reserve(contenders.size());
    for (std::size_t index = 0; index < contenders.size(); ++index)
        scores.emplace_back(contenders[index], timings[index], topology);
    return scores;
}

Seconds budget_of(const Options& options) try {
    return Seconds{
        parse_signed(options.own("budget").value_or("60"), 1, 86400, LeadingZero::decimal)};
} catch (const Error& error) {
    throw Error{"--budget: {}", error.what()};
}

void tune_threads(const Invocation& call) {
    const Options& options = call.options;
    Messages& messages = call.messages;
    const Seconds allowed = budget_of(options);
    const Config tree = call.load_config();
    const Setting config = tree.root();
    const std::filesystem::path directory = options.log_directory.value_or(".");
    const Settings settings{config, all_protocols(), {.log_directory = directory}};
    const Threading threading{config};
    const Machine machine;
    const Topology& topology = machine.topology();
    const FileSourceOptions capture = capture_to_study(options, config);
    require_repeatable(capture.path);
    for (const std::string& path : capture.further_paths) require_repeatable(path);
    Messages unheard;
    open_file_source(capture, unheard);  // so that a missing one fails before the rules are loaded
    Account{}.make_directory(directory, "log");
    const auto rules = first_rules(settings, config, rule_request(options, topology), messages);

    const std::vector<Contender> contenders = list_contenders(
        topology, {pinning_works(machine, messages), threading.steer_by_pair, options.threads});
    const Budget budget{allowed};
    const Trials trials{settings, rules, machine, capture};
    const Portion portion = choose_portion(trials, contenders, topology, budget, messages);
    messages.notice("measuring {} layouts on {} packets, for up to {:.0f} s, with {}",
                    contenders.size(), portion.packets, budget.total(), describe_machine(topology));
    const Ranking ranking{measure(trials, contenders, portion, topology, budget)};

    const TuneReport report{ranking, topology, capture.path, portion.packets};
    fmt::print("\n{}\n", report.as_text());
    replace_file(directory / "tune.yaml", report.as_yaml());
    replace_file(directory / "tune.json", report.as_json());
    replace_file(directory / "tune.svg", draw_chart(report));
    messages.notice("wrote tune.yaml, tune.json and tune.svg; to use the layout, add --include {}",
                    std::filesystem::absolute(directory / "tune.yaml").lexically_normal().string());
}

constexpr auto tune_flags = std::to_array<Flag>({
    {'\0', "budget", "SECONDS", "how long to measure (default: 60)"},
});

}  // namespace

constinit const Command tune_command{
    .name = "tune",
    .synopsis = "-r CAPTURE [OPTIONS]",
    .help = "find the fastest layout for this traffic",
    .run = tune_threads,
    .most_operands = 0,
    .own_flags = tune_flags,
};

}  // namespace hornbill
