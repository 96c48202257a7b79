#include "commands/layout/card_review.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/words.h"

namespace hornbill {
namespace {

// An interface's name may hold nearly anything.
std::string for_the_shell(std::string_view word) {
    const auto is_plain = [](char c) {
        return is_letter(c) || is_digit(c) || c == '.' || c == '_' || c == '-';
    };
    if (std::ranges::all_of(word, is_plain)) return std::string{word};
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? std::string{R"('\'')"} : std::string{c};
    return quoted + '\'';
}

bool is_off_node(const Card& card, const CpuNumbers& cpus) {
    return !card.near.empty() && !std::ranges::includes(card.near, cpus);
}

// With their hyperthreads.
std::set<unsigned> cores_of_workers(const Layout& layout, const Topology& topology) {
    std::set<unsigned> cores;
    for (const ThreadPlan& thread : layout.threads)
        if (thread.role == Role::worker)
            for (const unsigned number : thread.cpus) cores.insert(topology.find(number)->core);
    std::set<unsigned> cpus;
    for (const Cpu& cpu : topology.cpus)
        if (cores.contains(cpu.core)) cpus.insert(cpu.number);
    return cpus;
}

void review_interrupts(CardReview& review, const Layout& layout, const Topology& topology) {
    const Card& card = review.card;
    const std::set<unsigned> busy = cores_of_workers(layout, topology);
    const auto is_busy = [&](unsigned cpu) { return busy.contains(cpu); };
    CpuNumbers free = card.near.empty() ? topology.allowed() : card.near;
    std::erase_if(free, is_busy);
    const CpuNumbers& targets = free.empty() ? card.near : free;

    CpuNumbers far;
    CpuNumbers crowding;
    std::vector<std::string> moves;
    for (const Card::Interrupt& each : card.interrupts) {
        const bool is_far = is_off_node(card, each.cpus);
        const bool crowds = std::ranges::any_of(each.cpus, is_busy);
        if (is_far) far.push_back(each.number);
        if (crowds) crowding.push_back(each.number);
        if (is_far || (crowds && !free.empty()))
            moves.push_back(fmt::format("echo {} >/proc/irq/{}/smp_affinity_list",
                                        targets[moves.size() % targets.size()], each.number));
    }
    if (!far.empty())
        review.warnings.push_back(
            fmt::format("{} has interrupts on another NUMA node: {}", card.name, spell_cpus(far)));
    if (!crowding.empty())
        review.warnings.push_back(fmt::format(
            "{} has interrupts on a worker's core: {}{}", card.name, spell_cpus(crowding),
            free.empty() ? "; leave a core near it free for them" : ""));
    // It would move them back.
    if (!moves.empty()) review.commands.emplace_back("systemctl stop irqbalance");
    review.commands.insert(review.commands.end(), moves.begin(), moves.end());
}

// The kernel gives a packet to the socket that its queue or CPU names, modulo their number.
void review_fanout(CardReview& review, InterfaceSettings::Fanout fanout) {
    using enum InterfaceSettings::Fanout;
    const Card& card = review.card;
    const std::size_t sockets = review.readers.size();
    if (fanout == by_flow || sockets < 2) return;
    const std::string_view type = fanout == by_queue ? "cluster_qm" : "cluster_cpu";
    const auto warn = [&](std::string_view fault) {
        review.warnings.push_back(fmt::format(
            "{} does not suit {}: {}; mend that, or use cluster_flow", type, card.name, fault));
    };
    std::set<std::size_t> fed;
    for (const Card::Interrupt& each : card.interrupts)
        for (const unsigned cpu : each.cpus) fed.insert(cpu % sockets);
    if (card.queues &&
        (fanout == by_queue ? *card.queues % sockets != 0 : *card.queues < sockets)) {
        warn(fmt::format("it has {} for {} workers", counted(*card.queues, "receive queue"),
                         sockets));
        review.commands.push_back(
            fmt::format("ethtool -L {} combined {}", for_the_shell(card.name), sockets));
    } else if (fanout == by_cpu && !fed.empty() && fed.size() < sockets) {
        warn(fmt::format("the CPUs of its interrupts feed {} of {} workers", fed.size(), sockets));
    }
    if (card.hash.is_symmetric.value_or(true)) return;
    warn("its hash is not symmetric, so workers must hand packets over");
    std::vector<std::string_view> key;
    while (key.size() < card.hash.key_size) key.emplace_back(key.size() % 2 == 0 ? "6d" : "5a");
    review.commands.push_back(
        fmt::format("ethtool -X {} hkey {}", for_the_shell(card.name), fmt::join(key, ":")));
}

}  // namespace

CardReview review_card(Card card, InterfaceSettings::Fanout fanout, const Layout& layout,
                       const Topology& topology) {
    CardReview review{std::move(card)};
    std::vector<std::string> far;
    for (const std::size_t index : layout.readers_of(review.card.name)) {
        const ThreadPlan& reader = layout.threads[layout.count(Role::management) + index];
        review.readers.push_back(reader.name);
        if (is_off_node(review.card, reader.cpus)) far.push_back(reader.name);
    }
    if (!far.empty())
        review.warnings.push_back(fmt::format("{} is read from another NUMA node by {}",
                                              review.card.name, spell_names(far)));
    review_interrupts(review, layout, topology);
    review_fanout(review, fanout);
    return review;
}

}  // namespace hornbill
