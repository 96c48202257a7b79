#include "commands/tune/command.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>
#include <thread>

#include "app/protocols.h"
#include "base/error.h"
#include "base/file.h"
#include "base/terminal.h"
#include "commands/setup.h"
#include "commands/tune/chart.h"
#include "commands/tune/replay.h"
#include "commands/tune/report.h"
#include "commands/tune/trial.h"
#include "rules/arguments.h"
#include "service/account.h"
#include "threads/control_groups.h"
#include "threads/projection.h"
#include "worker/memory_budget.h"

namespace hornbill {
namespace {

// Two rounds give a spread, and are run even if they overrun the budget.
constexpr std::size_t fewest_rounds = 2;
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
    if (!machine.topology().is_this_machine) return false;
    machine.pin_this_thread(machine.topology().usable());
    return true;
} catch (const Error& error) {
    messages.warning("cannot pin threads: {}; only unpinned layouts are measured", error.what());
    return false;
}

// How many times as fast as one worker so many are here, at a cautious guess.
double guess_gain(std::size_t workers, const Topology& topology) {
    const std::size_t cpus = topology.is_this_machine
                                 ? topology.capacity()
                                 : std::max(std::thread::hardware_concurrency(), 1U);
    return std::sqrt(static_cast<double>(std::min(workers, cpus)));
}

// As many packets as let all layouts run enough rounds.
std::uint64_t choose_portion(double speed_of_one, const std::vector<Contender>& contenders,
                             const Topology& topology, const Budget& budget) {
    double cost = 0;  // of a round, in trials of one worker
    for (const Contender& each : contenders) cost += 1 / guess_gain(each.workers(), topology);
    // A projection varies little, and its many workers need many packets.
    const double rounds = topology.is_this_machine ? 8 : 4;
    return static_cast<std::uint64_t>(speed_of_one * budget.left() / cost / rounds) + 1;
}

void size_caps(Sizing& sizing, const Timing& explored, const Settings& settings,
               Messages& messages) {
    const MemoryBudget configured{settings, 1, usable_memory()};
    for (std::size_t index = 0; const Cap* cap : configured.caps()) {
        const std::uint64_t peak = explored.peaks.at(index++);
        sizing.caps.emplace_back(cap->setting(), cap->limit(), peak, sizing.scale());
        if (peak >= std::max(cap->limit(), usable_memory() / 4))
            messages.warning("the capture needs more for {} than this machine can spare",
                             cap->setting());
    }
}

// Traffic that is so many times the capture's leaves the capture that share of a reader's speed.
// No ring helps a layout that cannot keep up.
void size_rings(Sizing& sizing, const Score& score, const Subject& subject, const Trials& trials,
                const Settings& settings) {
    const TrafficTally& traffic = sizing.traffic;
    if (!subject.live || !subject.live->method->has_fanout || !traffic.rate()) return;
    const auto packets = static_cast<double>(traffic.packets);
    const double inflow = sizing.scale() * packets / traffic.seconds;
    if (inflow > score.mean) return;
    const Layout& layout = score.contender->layout;
    const std::size_t sockets = layout.count(layout.reader().role);
    const double bytes_for_each =
        Backlogs::size_in_ring(static_cast<double>(traffic.wire_bytes) / packets) /
        static_cast<double>(sockets);
    Backlogs backlogs{sockets, score.mean * bytes_for_each / sizing.scale()};
    Fanout fanout{settings, sockets};
    TrafficTally clock;
    Messages unheard;
    trials.read({traffic.packets}, unheard, [&](const CapturedPacket& packet) {
        backlogs.add(fanout.socket_of(packet), clock.add(packet),
                     Backlogs::size_in_ring(packet.wire_size));
    });
    sizing.backlog = backlogs.worst();
    sizing.ring = ring_size_for(backlogs.worst(), inflow * bytes_for_each);
    for (const InterfaceSettings& each : subject.live->interfaces) {
        const std::size_t readers = layout.readers_of(each.name).size();
        sizing.ring = std::max<std::uint64_t>(sizing.ring, each.buffer_size_among(readers));
        sizing.rings += readers;
    }
}

// Each round runs every layout once, in a new order, so that a busy spell of the machine or a
// warming CPU falls on all alike.
std::vector<Score> measure(const Trials& trials, const std::vector<Contender>& contenders,
                           bool can_pin, const Topology& topology, const Budget& budget) {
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
            timings[index].push_back(trials.run(contenders[index], can_pin));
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

void publish(const TuneReport& report, const std::filesystem::path& directory, Messages& messages) {
    fmt::print("\n{}\n", report.as_text());
    replace_file(directory / "tune.yaml", report.as_yaml());
    replace_file(directory / "tune.json", report.as_json());
    replace_file(directory / "tune.svg", draw_chart(report));
    messages.notice("wrote tune.yaml, tune.json and tune.svg; to use the result, add --include {}",
                    std::filesystem::absolute(directory / "tune.yaml").lexically_normal().string());
}

void tune_threads(const Invocation& call) {
    const Options& options = call.options;
    Messages& messages = call.messages;
    const Seconds allowed = budget_of(options);
    Sizing sizing;
    if (const auto rate = options.own("rate")) sizing.rate = parse_rate(*rate);
    if (options.live && options.own("files"))
        throw Error{"--files cannot be combined with live capture"};
    const Config tree = call.load_config();
    const Setting config = tree.root();
    const Subject subject{config, options.live, options.own("files").has_value()};
    const std::filesystem::path directory = options.log_directory.value_or(".");
    const Settings settings{
        config,
        all_protocols(),
        {.log_directory = directory, .is_inline = subject.live && subject.live->is_inline()}};
    const Machine machine{subject.threading.interface_names()};
    const Topology& topology = machine.topology();
    const FileSourceOptions capture = capture_to_study(options, config);
    require_repeatable(capture.path);
    for (const std::string& path : capture.further_paths) require_repeatable(path);
    Messages unheard;
    open_file_source(capture, unheard);  // so that a missing one fails before the rules are loaded
    Account{}.make_directory(directory, "log");
    const auto rules = first_rules(settings, config, rule_request(options, topology), messages);
    messages.notice("tuning for {}{}", subject.title(),
                    subject.live && !options.live ? "; --files would tune for capture files" : "");

    Trials trials{settings, rules, machine, capture};
    const std::size_t explorers = std::min<std::size_t>(topology.capacity(), 4);
    const Timing explored = trials.explore(explorers, {.time = 2 * allowed});
    if (explored.packets == 0) throw Error{"the capture has no packets to measure with"};
    trials.read({explored.has_read_all ? UINT64_MAX : explored.packets}, messages,
                [&](const CapturedPacket& packet) { sizing.traffic.add(packet); });
    sizing.is_partial = !explored.has_read_all;
    sizing.is_brief = Duration{sizing.traffic.seconds} < std::ranges::max(settings.flows.timeouts);
    if (topology.is_this_machine) sizing.machine_memory = usable_memory();
    size_caps(sizing, explored, settings, messages);

    const bool can_pin = pinning_works(machine, messages);
    std::vector<Contender> contenders =
        list_contenders(subject, topology, {can_pin, options.threads});
    const auto ranked = static_cast<std::ptrdiff_t>(contenders.size());
    std::ranges::move(list_outlook(subject, topology), std::back_inserter(contenders));
    const Budget budget{allowed};
    const double speed_of_one =
        static_cast<double>(explored.packets) / explored.seconds / guess_gain(explorers, topology);
    const auto [packets, packet_size] = trials.warm_up(
        choose_portion(speed_of_one, contenders, topology, budget), subject.live.has_value());
    messages.notice("{} {} layouts on {} packets, for up to {:.0f} s",
                    topology.is_this_machine ? "measuring" : "projecting", ranked, packets,
                    budget.total());
    const std::vector<Score> scores = measure(trials, contenders, can_pin, topology, budget);
    const Ranking ranking{std::vector<Score>(scores.begin(), scores.begin() + ranked)};
    size_rings(sizing, ranking.choice(), subject, trials, settings);
    publish({subject,
             topology,
             ranking,
             {scores.begin() + ranked, scores.end()},
             sizing,
             capture.path,
             packets,
             packet_size},
            directory, messages);
}

constexpr auto tune_flags = std::to_array<Flag>({
    {'\0', "budget", "SECONDS", "how long to measure (default: 60)"},
    {'\0', "rate", "BITS", "size the workers and the memory for this rate, such as 10G"},
    {'\0', "files", "", "tune for capture files, though the configuration is a sensor's"},
});

}  // namespace

constinit const Command tune_command{
    .name = "tune",
    .synopsis = "-r CAPTURE [OPTIONS]",
    .help = "find the threads and memory for this traffic",
    .run = tune_threads,
    .most_operands = 0,
    .own_flags = tune_flags,
};

}  // namespace hornbill
