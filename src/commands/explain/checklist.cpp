#include "commands/explain/checklist.h"

#include "base/ip_protocols.h"
#include "base/text.h"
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
    if (!is_protocol(scene.protocol)) return transport_of(scene);
    return fmt::format("{} over {}", protocols.name_of(scene.protocol), transport_of(scene));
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

// What the packet has in place of what the condition asks.
std::string packet_remark(const Condition& condition, const Attempt& attempt,
                          const ProtocolList& protocols) {
    using enum Condition::Kind;
    const Scene& scene = attempt.scene;
    const Endpoints ends = attempt.swapped ? scene.ends.reversed() : scene.ends;
    if (condition.kind >= direction && scene.flow == 0) return "the packet belongs to no flow";
    switch (condition.kind) {
        case protocol:
            return fmt::format(
                "it is {}{}", protocol_of(scene, protocols),
                is_protocol(scene.protocol) ? "" : ", with no protocol recognised in it");
        case source: return "it is " + to_string(ends.source);
        case destination: return "it is " + to_string(ends.destination);
        case source_port:
        case destination_port:
            if (!ends.has_ports()) return "the packet has no ports";
            return fmt::format("it is {}", condition.kind == source_port ? ends.source_port
                                                                         : ends.destination_port);
        case direction: return fmt::format("it is {}", name_of(scene.direction));
        case state:
            if (scene.established) return "it is established";
            return ends.protocol == ip_protocol::tcp ? "no complete handshake has been seen"
                                                     : "there has been no reply";
        default: return {};
    }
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

std::string step_remark(const Condition& condition, Status status, const Sighting& sighting) {
    if (condition.index >= sighting.steps.size()) return {};
    const Sighting::Trace& trace = sighting.steps[condition.index];
    if (trace.number) return fmt::format("it reads {0} ({0:#x})", *trace.number);
    if (status == Status::passed)
        return trace.matched.empty() ? "" : "at " + offsets_of(trace.matched, sighting);
    if (const auto* content = std::get_if<Content>(condition.step))
        return missing_content_remark(*content, sighting);
    const bool reads_number = std::visit([](const auto& kind) { return requires { kind.field; }; },
                                         condition.step->base());
    return reads_number ? "there is no number to read there" : "";
}

class Checklist {
public:
    Checklist(const Attempt& attempt, const Outline& outline, const ProtocolList& protocols,
              const Style& style)
        : attempt_{attempt}, outline_{outline}, protocols_{protocols}, style_{style} {}

    std::string write() && {
        for (std::size_t index = 0; index < outline_.conditions.size(); ++index) {
            const Condition& condition = outline_.conditions[index];
            enter(condition.kind == Condition::Kind::step ? condition.buffer : std::nullopt);
            add_line(condition, attempt_.statuses[index]);
        }
        enter(std::nullopt);
        return std::move(text_);
    }

private:
    const Sighting* sighting_in(std::optional<std::size_t> buffer) const {
        if (!buffer || attempt_.sightings.empty() || !attempt_.sightings[*buffer].is_seen())
            return nullptr;
        return &attempt_.sightings[*buffer];
    }

    // A buffer's name goes above its steps, and its bytes below them.
    void enter(std::optional<std::size_t> buffer) {
        if (buffer == buffer_) return;
        if (const Sighting* sighting = sighting_in(buffer_))
            for (const std::string& line : excerpt_of(*sighting, style_))
                text_ += fmt::format("        {}\n", line);
        buffer_ = buffer;
        if (!buffer) return;
        text_ += "        in " +
                 style_.paint(Style::Ink::bold, printable(outline_.buffers[*buffer].name));
        if (const Sighting* sighting = sighting_in(buffer))
            text_ += fmt::format(" ({})", amount(sighting->bytes.size(), "byte", "bytes"));
        text_ += '\n';
    }

    std::string remark_on(const Condition& condition, Status status) const {
        if (status == Status::not_reached) return {};
        if (const Sighting* sighting = sighting_in(buffer_))
            return step_remark(condition, status, *sighting);
        if (status == Status::passed) return {};
        if (condition.is_of_packet()) return packet_remark(condition, attempt_, protocols_);
        return buffer_ ? "there is no such buffer here" : "";
    }

    void add_line(const Condition& condition, Status status) {
        using enum Style::Ink;
        const std::array signs{style_.paint(green, "ok  "), style_.paint(red, "FAIL"),
                               style_.paint(faint, "-   ")};
        const std::string remark = remark_on(condition, status);
        text_ += fmt::format("  {}  {}{}{}\n", signs.at(static_cast<std::size_t>(status)),
                             buffer_ ? "  " : "", printable(condition.text),
                             remark.empty() ? "" : "  <- " + remark);
    }

    const Attempt& attempt_;
    const Outline& outline_;
    const ProtocolList& protocols_;
    const Style& style_;
    std::optional<std::size_t> buffer_;
    std::string text_;
};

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

std::string checklist_of(const Attempt& attempt, const Outline& outline,
                         const ProtocolList& protocols, const Style& style) {
    return Checklist{attempt, outline, protocols, style}.write();
}

}  // namespace hornbill::explain
