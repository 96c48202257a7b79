#include "protocol/protocol_list.h"
#include "base/text.h"

#include <algorithm>

namespace hornbill {

ProtocolSwitches::Mode ProtocolSwitches::read(const Setting& setting) {
    if (setting.text() == "detection-only") return Mode::detection_only;
    if (!setting.has_value() || equals_nocase(setting.text(), "auto")) return Mode::usual;
    return setting.boolean(true) ? Mode::on : Mode::off;
}

ProtocolList::ProtocolList(Protocols protocols, const Setting& sections) {
    for (const Protocol* protocol : protocols) {
        const Setting section =
            sections[protocol->configured_as.empty() ? protocol->name : protocol->configured_as];
        using Mode = ProtocolSwitches::Mode;
        const ProtocolSwitches switches = protocol_rows.read(section);
        bool parsed = true;
        const auto is_enabled = [&](std::optional<Mode> own) {
            const Mode mode = own.value_or(switches.both);
            parsed = parsed && mode != Mode::detection_only;
            return mode == Mode::usual ? protocol->enabled_by_default : mode != Mode::off;
        };
        const bool over_tcp = protocol->over_tcp && is_enabled(switches.tcp);
        const bool over_udp = protocol->over_udp && is_enabled(switches.udp);
        entries_.push_back({static_cast<ProtocolId>(entries_.size()), protocol, section, over_tcp,
                            over_udp, parsed});
    }
}

const ProtocolList::Entry* ProtocolList::find(std::string_view name) const {
    for (const Entry& entry : entries_)
        if (!name.empty() && (entry.protocol->name == name || entry.protocol->rule_alias == name))
            return &entry;
    return nullptr;
}

ProtocolSet ProtocolList::matched_by(std::string_view name) const {
    ProtocolSet matched;
    for (const Entry& entry : entries_) {
        const auto& others = entry.protocol->also_matches;
        if (&entry == find(name) || entry.protocol->carries == name ||
            std::ranges::find(others, name) != others.end())
            matched = matched | ProtocolSet{entry.id};
    }
    return matched;
}

std::string_view ProtocolList::name_of(ProtocolId id) const {
    if (is_protocol(id)) return (*this)[id].name;
    return id == ProtocolId::failed ? "failed" : "unknown";
}

}  // namespace hornbill
