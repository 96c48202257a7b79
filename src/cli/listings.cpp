#include "cli/listings.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hornbill {
namespace {

// An item of a list that is a map has its first key for a value.
void append_settings(std::string& text, const Setting& parent) {
    for (const Setting& setting : parent.children()) {
        const std::vector<Setting> members = setting.children();
        const bool is_named = parent.is_list() && !setting.is_list() && !members.empty();
        text += fmt::format("{} = {}\n", printable(setting.path()),
                            printable(setting.shown(is_named ? members.front().name() : "(null)")));
        append_settings(text, setting);
    }
}

template <typename Describe>
std::string list_each(std::string_view title, const ProtocolList& protocols, Describe describe) {
    std::string text = fmt::format("=========Supported App Layer {}=========\n", title);
    for (const ProtocolList::Entry& entry : protocols)
        if (entry.enabled()) text += describe(entry);
    return text;
}

std::string_view name_in_rules(const Protocol& protocol) {
    return protocol.rule_alias == "http1" ? protocol.rule_alias : protocol.name;
}

}  // namespace

std::string dump_config(const Setting& config) {
    std::string text;
    append_settings(text, config);
    return text;
}

std::string list_protocols(const ProtocolList& protocols) {
    return list_each("Protocols", protocols, [](const ProtocolList::Entry& entry) {
        return fmt::format("{}\n", entry.protocol->name);
    });
}

std::string list_hooks(const ProtocolList& protocols) {
    return list_each("Hooks", protocols, [](const ProtocolList::Entry& entry) {
        std::string lines;
        const std::string_view name = name_in_rules(*entry.protocol);
        for (const Direction direction : both_directions) {
            const auto stages = entry.protocol->stages[direction];
            if (stages.empty()) continue;
            const std::string_view side =
                direction == Direction::to_server ? "request" : "response";
            lines += fmt::format("{}:{}_started\n", name, side);
            for (std::size_t stage = 1; stage + 1 < stages.size(); ++stage)
                lines += fmt::format("{}:{}\n", name, stages[stage]);
            lines += fmt::format("{}:{}_complete\n", name, side);
        }
        return lines;
    });
}

std::string list_frames(const ProtocolList& protocols) {
    return list_each("Frames", protocols, [](const ProtocolList::Entry& entry) {
        std::string lines;
        const std::string_view name = name_in_rules(*entry.protocol);
        const auto add_frames = [&](std::string_view transport) {
            for (const std::string_view frame : entry.protocol->frames)
                lines += fmt::format("{}: {}.{}\n", transport, name, frame);
        };
        if (entry.over_tcp) {
            lines += fmt::format("tcp: {}.stream\n", name);
            add_frames("tcp");
        }
        if (entry.over_udp) add_frames("udp");
        return lines;
    });
}

}  // namespace hornbill
