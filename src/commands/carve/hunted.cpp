#include "commands/carve/hunted.h"

#include <algorithm>
#include <filesystem>

#include "app/protocols.h"
#include "base/text.h"
#include "capture/file/secrets.h"
#include "commands/hunt/leg_reader.h"
#include "commands/report/json_view.h"
#include "commands/report/log_file.h"
#include "commands/report/timeline.h"
#include "engine/engine.h"

namespace hornbill::carve {
namespace {

using report::JsonView;

std::optional<Time> time_in(const JsonView& object, std::string_view key) {
    const auto time = report::parse_timestamp(object.word(key));
    return time ? std::optional{Time{std::chrono::milliseconds{*time}}} : std::nullopt;
}

std::string comment_on(const JsonView& alert) {
    const auto number = [&](std::string_view key) { return alert.number(key).value_or(0); };
    return comment_for(number("gid"), number("signature_id"), number("rev"),
                       alert.text("signature"));
}

}  // namespace

HuntedArchive::HuntedArchive(const std::string& folder, bool wants_secrets)
    : folder_{folder}, manifest_{hunt::Manifest::of(folder_)} {
    if (!folder_.is_finished()) throw Error{"the hunt in {} is not finished", folder};
    if (!hunt::exists(folder_.plan()))
        throw Error{"the captures of the hunt in {} are unrelated; name one of them with -r",
                    folder};
    plan_ = hunt::load<hunt::Plan>(folder_.plan());
    if (!wants_secrets) return;
    secrets_.emplace();
    for (const std::size_t file : plan_.files_with_secrets)
        *secrets_ += secrets_in(manifest_.path_of(file));
}

bool HuntedArchive::has(const std::string& path) const {
    std::error_code absent;
    for (std::size_t file = 0; file < manifest_.files.size() && hunt::exists(path); ++file)
        if (std::filesystem::equivalent(path, manifest_.path_of(file), absent)) return true;
    return false;
}

// Twice, since a flow's other alerts may come before the one that it is wanted for.
HuntedArchive::Clues HuntedArchive::read_log(const Wanted& wanted) const {
    Clues clues{.missing_sids = wanted.sids};
    const auto note_alert = [&](const JsonView& event) {
        ++clues.alerts;
        std::string comment = comment_on(event.object("alert"));
        if (const auto packet = event.number("pcap_cnt")) {
            clues.comments[*packet].push_back(std::move(comment));
        } else {
            clues.comments_by_frame.emplace(
                std::pair{event.text("pcap_filename"), event.number("pcap_frame").value_or(0)},
                std::move(comment));
        }
    };
    const auto choose = [&](Bytes line) {
        if (line.find(R"("event_type":"alert")") == Bytes::npos) return;
        const JsonView event{line};
        const std::uint64_t sid = event.object("alert").number("signature_id").value_or(0);
        if (!wanted.all_alerts && !wanted.sids.contains(sid)) return;
        clues.missing_sids.erase(sid);
        if (const auto flow = event.number("flow_id")) {
            clues.flows.try_emplace(*flow);
        } else if (const auto packet = event.number("pcap_cnt")) {
            clues.lone_packets.push_back(*packet);
            note_alert(event);
        }
    };
    const auto date = [&](Bytes line) {
        const JsonView event{line};
        const auto found = clues.flows.find(event.number("flow_id").value_or(0));
        if (found == clues.flows.end()) return;
        if (event.word("event_type") == "alert") note_alert(event);
        Lifetime& flow = found->second;
        const JsonView about = event.object("flow");
        // Its first datagram may have come in fragments, over as long as those usually wait.
        const Seconds lead{event.word("proto") == "TCP" ? 0 : 60};
        if (const auto start = time_in(about, "start")) flow.start = *start - lead;
        if (const auto end = time_in(about, "end")) flow = {flow.start, *end, true};
        if (!flow.has_ended) flow.latest = time_in(event, "timestamp").value_or(flow.latest);
    };
    for (const std::uint64_t flow : wanted.flows) clues.flows.try_emplace(flow);
    std::vector<report::LogFile> logs = report::find_logs(folder_.logs);
    if (wanted.needs_rules())
        for (report::LogFile& log : logs) log.read(choose);
    for (report::LogFile& log : logs) log.read(date);
    return clues;
}

bool HuntedArchive::may_have(const hunt::Leg& leg, const Lifetime& flow) const {
    return std::ranges::any_of(leg.parts, [&](const hunt::Leg::Part& part) {
        const hunt::Plan::File& file = plan_.files[part.file];
        return file.earliest <= flow.latest && file.latest >= flow.start.value_or(Time{});
    });
}

Picks HuntedArchive::pick(const Wanted& wanted, const Setting& config, Messages& messages) const {
    Clues clues = read_log(wanted);
    Picks picks;
    picks.packets = clues.lone_packets;
    picks.alerts = clues.alerts;
    // The end of an earlier flow with the same ports, read without its beginning, may swallow the
    // wanted one. So one that is not found is sought again from ever further back.
    for (std::size_t lead = 0; lead < 2 * plan_.legs.size(); lead = (2 * lead) + 1) {
        for (std::size_t leg = 0; leg < plan_.legs.size();) {
            const bool is_needed = std::ranges::any_of(clues.flows, [&](const auto& flow) {
                return may_have(plan_.legs[leg], flow.second);
            });
            leg = is_needed ? follow(leg - std::min(leg, lead), leg, clues, config, picks, messages)
                            : leg + 1;
        }
    }
    std::ranges::sort(picks.packets);
    picks.packets.erase(std::ranges::unique(picks.packets).begin(), picks.packets.end());
    picks.comments = std::move(clues.comments);
    for (auto& [packet, comments] : picks.comments) std::ranges::sort(comments);
    picks.missing.sids = std::move(clues.missing_sids);
    for (const auto& [id, lifetime] : clues.flows) picks.missing.flows.insert(id);
    return picks;
}

std::size_t HuntedArchive::follow(std::size_t first_leg, std::size_t needed_leg, Clues& clues,
                                  const Setting& config, Picks& picks, Messages& messages) const {
    Wanted wanted;
    for (const auto& [id, lifetime] : clues.flows) wanted.flows.insert(id);
    Picker picker{wanted};
    std::size_t next_leg = first_leg;
    std::set<std::uint64_t> open_ended;  // that have begun: only the engine knows when they end
    const auto wants = [&](const hunt::Leg& leg) {
        std::erase_if(open_ended, [&](std::uint64_t id) { return picker.has_taken(id); });
        bool is_needed = next_leg < needed_leg || !open_ended.empty();
        for (const auto& [id, flow] : clues.flows) {
            if (!may_have(leg, flow) || picker.has_taken(id)) continue;
            is_needed = true;
            if (!flow.has_ended) open_ended.insert(id);
        }
        if (is_needed) ++next_leg;
        return is_needed;
    };
    const auto name_frame = [&](const hunt::LegReader::Packet& packet) {
        if (clues.comments_by_frame.empty()) return;
        while (auto comment = clues.comments_by_frame.extract(
                   {manifest_.files[packet.file].path, packet.frame}))
            clues.comments[packet.number].push_back(std::move(comment.mapped()));
    };
    hunt::LegSource source{
        manifest_,
        plan_,
        std::span{plan_.legs}.subspan(first_leg),
        {.secrets = secrets_.value_or(""), .wants = wants, .on_packet = name_frame}};
    const Settings settings{config, all_protocols(), picker.facts()};
    Engine engine{settings, {.sources = {&source}, .is_rehearsal = true}, messages};
    engine.run();

    std::erase_if(clues.flows, [&](const auto& flow) { return picker.has_taken(flow.first); });
    const Picks found = std::move(picker).finish();
    for (const std::uint64_t packet : found.packets)
        picks.packets.push_back(packet + plan_.legs[first_leg].first_packet - 1);
    picks.flows += found.flows;
    for (const std::string& random : found.randoms)
        if (picks.randoms.insert(random).second && secrets_)
            picks.secrets += engine.keys().log_of(random);
    return std::max(next_leg, needed_leg + 1);
}

void HuntedArchive::copy(const Picks& picks, PcapngWriter& writer) const {
    auto next = picks.packets.begin();
    for (const hunt::Leg& leg : plan_.legs) {
        const auto has_more = [&] {
            return next != picks.packets.end() && *next < leg.first_packet + leg.packets;
        };
        for (hunt::LegReader reader{manifest_, plan_, {&leg, 1}}; has_more();)
            for (const hunt::LegReader::Packet& packet : reader.next())
                if (has_more() && packet.number == *next)
                    writer.add_packet(*packet.captured, picks.comments_on(*next++));
    }
}

}  // namespace hornbill::carve
