#include "protocol/protocol_list.h"

#include <algorithm>

namespace hornbill {

ProtocolList::ProtocolList(Protocols protocols, const Setting& sections) {
    for (const Protocol* protocol : protocols) {
        const Setting section =
            sections[protocol->configured_as.empty() ? protocol->name : protocol->configured_as];
        bool parsed = true;
        const auto is_enabled = [&](std::string_view transport) {
            const Setting own = section[transport]["enabled"];
            const Setting enabled = own.has_value() ? own : section["enabled"];
            if (enabled.text() != "detection-only")
                return enabled.boolean_or_auto(protocol->enabled_by_default);
            parsed = false;
            return true;
        };
        const bool over_tcp = protocol->over_tcp && is_enabled("tcp");
        const bool over_udp = protocol->over_udp && is_enabled("udp");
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
