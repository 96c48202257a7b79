#include "commands/explain/checklist.h"

#include <fmt/format.h>

#include "base/ip_protocols.h"
#include "base/text.h"
#include "detect/step_matcher.h"
#include "rules/lists/dataset.h"
#include "search/find.h"

namespace hornbill::explain {
namespace {

using Status = Attempt::Status;

std::string transport_of(const Scene& scene) {
    if (scene.ends.source.version == 0) return "not IP";
    const auto name = ip_protocol_name(scene.ends.protocol);
    return name ? std::string{*name} : fmt::format("IP protocol {}", scene.ends.protocol);
}

std::string protocol_of(const Scene& scene, const ProtocolList& protocols) {
    const std::string start = scene.is_decrypted ? "decrypted " : "";
    if (!is_protocol(scene.protocol)) return start + transport_of(scene);
    return fmt::format("{}{} over {}", start, protocols.name_of(scene.protocol),
                       transport_of(scene));
}

std::string end_of(const Address& address, std::uint16_t port, bool has_port) {
    if (!has_port) return to_string(address);
    if (address.version == 6) return fmt::format("[{}]:{}", to_string(address), port);
    return fmt::format("{}:{}", to_string(address), port);
}

std::string offsets_of(Stretch stretch, const Sighting& sighting) {
    const std::uint64_t from = sighting.offset + stretch.from;
    if (stretch.to == stretch.from + 1) return fmt::format("offset {}", from);
    return fmt::format("offsets {}-{}", from, sighting.offset + stretch.to - 1);
}

// What the packet has in place of what a part of the header asks.
std::optional<std::string> header_value(const Condition& condition, const Attempt& attempt,
                                        const Outline& outline, const ProtocolList& protocols) {
    using enum Condition::Kind;
    const Scene& scene = attempt.scene;
    const Endpoints ends = attempt.swapped ? scene.ends.reversed() : scene.ends;
    const unsigned version = ends.source.version;
    switch (condition.kind) {
        case protocol:
            if (outline.ip_version == 0 || version == 0) return protocol_of(scene, protocols);
            return fmt::format("{} in IPv{}", protocol_of(scene, protocols), version);
        case source: return to_string(ends.source);
        case destination: return to_string(ends.destination);
        case source_port:
        case destination_port:
            if (!ends.has_ports()) return std::nullopt;
            return std::to_string(condition.kind == source_port ? ends.source_port
                                                                : ends.destination_port);
        case direction:
            if (scene.flow == 0) return std::nullopt;
            return std::string{name_of(scene.direction)};
        case state:
            if (!scene.established) return std::nullopt;
            return "established";
        default: return std::nullopt;
    }
}

// For a failed condition that had nothing to compare.
std::string_view lack_of(const Condition& condition, const Scene& scene, const Outline& outline) {
    using enum Condition::Kind;
    if (condition.kind == source_port || condition.kind == destination_port)
        return "the packet has no ports";
    if (condition.is_of_packet() && scene.flow == 0 &&
        (outline.needs_flow || condition.kind == direction))
        return "the packet belongs to no flow";
    switch (condition.kind) {
        case state:
            return scene.ends.protocol == ip_protocol::tcp ? "no complete handshake has been seen"
                                                           : "there has been no reply";
        case step: return "there is no such buffer here";
        case host_bits: return {};
        default:
            return condition.buffer ? "the buffer is there, or may yet come" : "there is none here";
    }
}

void judge_test(Exhibit::Finding& finding, std::size_t index, const Attempt& attempt,
                const Outline& outline, const ProtocolList& protocols) {
    const Condition& condition = outline.conditions[index];
    const Reading& reading = attempt.readings[index];
    finding.values = reading.values;
    if (auto value = header_value(condition, attempt, outline, protocols))
        finding.values = {std::move(*value)};
    if (finding.values.empty()) {
        finding.remark = lack_of(condition, attempt.scene, outline);
        return;
    }
    finding.remark = fmt::format("it is {}", fmt::join(finding.values, ", "));
    if (condition.kind == Condition::Kind::protocol && !outline.narrows_protocol &&
        !is_protocol(attempt.scene.protocol))
        finding.remark += ", with no protocol recognised in it";
    for (const std::string& value : reading.in_flow)
        if (std::ranges::count(finding.values, value) == 0) finding.other_values.push_back(value);
    if (!finding.other_values.empty())
        finding.remark +=
            fmt::format("; elsewhere in this flow {}", fmt::join(finding.other_values, ", "));
}

std::string missing_content_remark(const Content& content, const Sighting& sighting) {
    const Stretch likeness = sighting.likeness;
    const Stretch searched = sighting.steps.back().searched;
    const Bytes found = Bytes{sighting.bytes}.substr(likeness.from, likeness.to - likeness.from);
    const std::string where = offsets_of(likeness, sighting);
    if (content.negated) return likeness.empty() ? "" : "it is there, at " + where;
    std::string remark = "not found";
    if (searched.empty()) {
        remark = "no bytes are left to search";
    } else if (content.ends_with) {
        remark += " at the end";
    } else if (searched.from > 0 || searched.to < sighting.bytes.size()) {
        remark += " in " + offsets_of(searched, sighting);
    }
    if (found.empty()) return remark;
    if (found.size() < content.pattern.size())
        return fmt::format("{}; its first {} bytes are at {}", remark, found.size(), where);
    return fmt::format(
        "{}; it is at {}{}", remark, where,
        equals_pattern(found, content.pattern, content.nocase) ? "" : " in another case");
}

struct Measure {
    std::string value, remark;
};

// The number that a step compares, if it compares one and that is there.
std::optional<Measure> measure_of(const Step& step, const Sighting::Trace& trace,
                                  const Sighting& sighting) {
    const auto measure = [](const auto& value, std::string remark) {
        return Measure{fmt::to_string(value), std::move(remark)};
    };
    const Bytes bytes = sighting.bytes;
    if (trace.number)
        return measure(
            *trace.number,
            fmt::format(
                "it reads {0} ({0:#x}){1}", *trace.number,
                trace.operand ? fmt::format(", and the variable is {}", *trace.operand) : ""));
    if (std::holds_alternative<BufferSize>(step)) {
        const std::uint64_t size = sighting.offset + bytes.size();
        return measure(size, fmt::format("it is {}", size));
    }
    if (const auto* at = std::get_if<IsDataAt>(&step)) {
        const std::size_t size = after(bytes, at->relative ? trace.cursor : 0).size();
        return measure(size, fmt::format("it has {}{}", amount(size, "byte", "bytes"),
                                         at->relative ? " left" : ""));
    }
    if (const auto* entropy = std::get_if<Entropy>(&step))
        if (const auto value = entropy_of(*entropy, bytes))
            return measure(fmt::format("{:.6g}", *value), fmt::format("it is {:.6g}", *value));
    if (const auto* lookup = std::get_if<DatasetLookup>(&step);
        lookup != nullptr && lookup->reputation && lookup->dataset->can_hold(bytes))
        if (const Dataset::Entry* entry = lookup->dataset->find(bytes))
            return measure(entry->reputation, fmt::format("it is {}", entry->reputation));
    return std::nullopt;
}

// For a failed step that has measured nothing.
std::string failure_of(const Step& step, const Sighting& sighting) {
    if (const auto* content = std::get_if<Content>(&step))
        return missing_content_remark(*content, sighting);
    if (const auto* lookup = std::get_if<DatasetLookup>(&step);
        lookup != nullptr && lookup->reputation)
        return "it is not listed";
    if (std::holds_alternative<Entropy>(step)) return "there are too few bytes";
    const bool reads_number =
        std::visit([](const auto& kind) { return requires { kind.field; }; }, step.base());
    return reads_number ? "there is no number to read there" : "";
}

void judge_step(Exhibit::Finding& finding, const Condition& condition, const Sighting& sighting) {
    if (condition.index >= sighting.steps.size()) return;
    const Sighting::Trace& trace = sighting.steps[condition.index];
    if (auto measure = measure_of(*condition.step, trace, sighting)) {
        finding.values = {std::move(measure->value)};
        finding.remark = std::move(measure->remark);
    } else if (finding.status == Status::failed) {
        finding.remark = failure_of(*condition.step, sighting);
    } else if (!trace.matched.empty()) {
        finding.remark = "at " + offsets_of(trace.matched, sighting);
    }
}

}  // namespace

std::string amount(std::uint64_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string describe(const Scene& scene, const ProtocolList& protocols) {
    const Endpoints& ends = scene.ends;
    std::string text =
        scene.packet != 0 ? fmt::format("packet {}", scene.packet) : "the end of the stream";
    if (ends.source.version != 0)
        text += fmt::format(", {} -> {}", end_of(ends.source, ends.source_port, ends.has_ports()),
                            end_of(ends.destination, ends.destination_port, ends.has_ports()));
    text += ", " + protocol_of(scene, protocols);
    if (scene.transaction) text += fmt::format(", transaction {}", *scene.transaction);
    return text;
}

Exhibit exhibit_of(Exhibit::Kind kind, const Attempt& attempt, const Outline& outline,
                   const ProtocolList& protocols) {
    const Scene& scene = attempt.scene;
    Exhibit exhibit{
        kind, scene, describe(scene, protocols),
        std::string{is_protocol(scene.protocol) ? protocols.name_of(scene.protocol) : ""}};
    for (std::size_t index = 0; index < outline.buffers.size(); ++index)
        exhibit.buffers.push_back({outline.buffers[index].name, attempt.sightings.empty()
                                                                    ? Sighting{}
                                                                    : attempt.sightings[index]});
    for (std::size_t index = 0; index < outline.conditions.size(); ++index) {
        const Condition& condition = outline.conditions[index];
        const bool is_step = condition.kind == Condition::Kind::step;
        Exhibit::Finding finding{condition.text, attempt.statuses[index],
                                 is_step ? condition.buffer : std::nullopt};
        if (finding.buffer && exhibit.buffers[*finding.buffer].sighting.is_seen()) {
            if (finding.status != Status::not_reached)
                judge_step(finding, condition, exhibit.buffers[*finding.buffer].sighting);
        } else if (finding.status == Status::failed) {
            judge_test(finding, index, attempt, outline, protocols);
        }
        exhibit.findings.push_back(std::move(finding));
    }
    return exhibit;
}

}  // namespace hornbill::explain
