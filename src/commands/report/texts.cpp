#include "commands/report/texts.h"

namespace hornbill::report {

Texts::Id Texts::find(Bytes text) const {
    const auto known = ids_.find(text);
    return known == ids_.end() ? 0 : known->second;
}

Texts::Id Texts::add(Bytes text) {
    if (text.empty()) return 0;
    if (const Id known = find(text); known != 0) return known;
    bytes_ += text.size();
    return ids_.emplace(text, static_cast<Id>(ids_.size() + 1)).first->second;
}

void Texts::write(JsonWriter& out) const {
    std::vector<Bytes> in_order(ids_.size() + 1);
    for (const auto& [text, id] : ids_) in_order[id] = text;
    out.open_array("texts");
    for (const Bytes text : in_order) out.text(text);
    out.close_array();
}

}  // namespace hornbill::report
