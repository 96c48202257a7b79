#include "commands/summary.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/text.h"
#include "base/words.h"

namespace hornbill {
namespace {

using Style = Terminal::Style;
using Lines = std::vector<std::string>;

// The keys with the highest counts, and among equals the lowest keys.
template <typename Key>
auto commonest(const std::map<Key, std::uint64_t>& counts, std::size_t most) {
    std::vector<std::pair<Key, std::uint64_t>> top{counts.begin(), counts.end()};
    std::ranges::stable_sort(top, std::greater{}, [](const auto& each) { return each.second; });
    top.resize(std::min(top.size(), most));
    return top;
}

Style style_of(std::uint32_t priority) {
    if (priority <= 1) return Style::red;
    return priority == 2 ? Style::yellow : Style::cyan;
}

std::string in_brackets(const Lines& parts) {
    return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string flows_line(const Stats& stats) {
    Lines parts;
    const auto add = [&](std::string_view name, std::uint64_t count) {
        if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), name));
    };
    add("TCP", stats["flow.tcp"]);
    add("UDP", stats["flow.udp"]);
    add("ICMP", stats["flow.icmpv4"] + stats["flow.icmpv6"]);
    return with_commas(stats["flow.total"]) + in_brackets(parts);
}

Lines protocol_lines(const Stats& stats) {
    constexpr std::size_t most = 6;
    std::map<std::string_view, std::uint64_t> flows;
    const std::vector<Stats::Entry> entries = stats.entries();
    for (const auto& [row, counter, count] : entries) {
        std::string_view name = counter;
        if (count == 0 || !consume(name, "app_layer.flow.")) continue;
        if (name.ends_with("_tcp") || name.ends_with("_udp")) name.remove_suffix(4);
        if (name != "failed") flows[name] += count;
    }
    Lines parts;
    for (const auto& [name, count] : commonest(flows, most))
        parts.push_back(fmt::format("{} {}", name, with_commas(count)));
    if (flows.size() > most) parts.push_back(fmt::format("{} more", flows.size() - most));
    return {parts.empty() ? "none recognised" : fmt::format("{}", fmt::join(parts, ", "))};
}

std::string alerts_line(const RunSummary& run, const Terminal& terminal) {
    Lines parts;
    for (const auto& [priority, count] : run.alerts.by_priority)
        parts.push_back(terminal.styled(
            style_of(priority), fmt::format("{} of severity {}", with_commas(count), priority)));
    return with_commas(run.stats["detect.alert"]) + in_brackets(parts);
}

// The most severe first, since the commonest are often the dullest.
Lines signature_lines(const AlertTally& alerts, const Terminal& terminal) {
    constexpr std::size_t most = 8;
    auto all = commonest(alerts.by_signature, SIZE_MAX);
    std::ranges::stable_sort(all, {}, [](const auto& each) { return each.first.priority; });
    Lines lines;
    for (const auto& [rule, count] : std::span{all}.first(std::min(all.size(), most)))
        lines.push_back(fmt::format(
            "{:>7}  {} {} {}", with_commas(count),
            terminal.styled(style_of(rule.priority), fmt::format("[{}]", rule.priority)),
            printable(rule.message),
            terminal.styled(Style::faint, fmt::format("(sid {})", rule.sid))));
    if (all.size() > most) lines.push_back(fmt::format("{:9}and {} more", "", all.size() - most));
    return lines;
}

Lines host_lines(const AlertTally& alerts) {
    Lines lines;
    for (const auto& [host, count] : commonest(alerts.hosts.counts(), 5))
        lines.push_back(fmt::format("{:>7}  {}",
                                    with_commas(count) + (alerts.hosts.is_exact() ? "" : "+"),
                                    to_string(host)));
    return lines;
}

Lines log_lines(const OutputSettings& outputs) {
    Lines lines;
    const auto add = [&](const std::string& path) {
        lines.push_back(printable(std::filesystem::path{path}.lexically_normal().string()));
    };
    for (const LogDestination& log : outputs.logs) add(log.path);
    if (outputs.file_store) add(outputs.file_store->directory + '/');
    return lines;
}

}  // namespace

std::string spell_totals(const Stats& stats) {
    return fmt::format("{} packets, {} flows, {} alerts", stats["decoder.pkts"],
                       stats["flow.total"], stats["detect.alert"]);
}

std::string summarise(const RunSummary& run, const Terminal& terminal) {
    std::string text = "\n";
    const auto add = [&](std::string_view heading, const Lines& lines) {
        for (const std::string& line : lines) {
            text += heading.empty() ? std::string(12, ' ')
                                    : terminal.styled(Style::bold, fmt::format("{:<12}", heading));
            text += line + '\n';
            heading = {};
        }
    };
    add("Packets", {fmt::format("{} ({}) in {:.2f} s", with_commas(run.stats["decoder.pkts"]),
                                spell_bytes(static_cast<double>(run.stats["decoder.bytes"])),
                                run.duration.count())});
    add("Flows", {flows_line(run.stats)});
    add("Protocols", protocol_lines(run.stats));
    add("Alerts", {alerts_line(run, terminal)});
    add("Signatures", signature_lines(run.alerts, terminal));
    add("Hosts", host_lines(run.alerts));
    add("Logs", log_lines(run.outputs));
    return text;
}

}  // namespace hornbill
