// The built-in rules on indicators, once they have passed as any other rule does.
#include "detect/detector.h"

namespace hornbill {

using Subject = ioc::Lookout::Subject;

// Such a rule is tried on the first packet in each direction, and on each without a flow.
void Detector::look_out(RuleId id, const PacketContext& context) {
    const ioc::Lookout& lookout = *ruleset_[id].rule->lookout;
    const Flow* flow = context.flow;
    const bool is_due =
        lookout.subject == Subject::flow
            ? flow != nullptr && flow->traffic[opposite(context.direction)].packets == 0
            : flow == nullptr && !context.packet.ip.is_fragment;
    if (!is_due) return;
    search_.begin(*lookout.watchlist, context);
    search_.in_endpoints();
    alert_on_sightings(id, context, {});
}

bool Detector::look_out(RuleId id, const Pass& pass) {
    const ioc::Lookout& lookout = *ruleset_[id].rule->lookout;
    Transaction& transaction = pass.transaction;
    const Direction direction = pass.context.direction;
    const bool ends = pass.flow_ends || transaction.progress[direction] == pass.complete;
    if (lookout.subject == Subject::whole_lists && !ends) return false;

    search_.begin(*lookout.watchlist, pass.context);
    for (const auto& [view, read] : lookout.sources)
        if (const Place* place = find_place(view->buffer->places, pass.context.protocol()))
            for (const Window& window :
                 views_.of_transaction(*view, *place, transaction, direction, ends, false))
                (search_.*read)(window.bytes);
    if (lookout.subject == Subject::files)
        for (const Owned<File>& file : transaction.files)
            if (file->direction() == direction && !file->notes.inspected) search_.in_file(*file);
    alert_on_sightings(id, pass.context, {.transaction = &transaction, .in_stream = true});
    return lookout.subject != Subject::files;
}

void Detector::alert_on_sightings(RuleId id, const PacketContext& context, const Site& site) {
    const Rule& rule = *ruleset_[id].rule;
    for (const ioc::Sighting& sighting : search_.finish()) {
        conclude(id, context, site);
        if (!rule.alerts) continue;
        Alert& alert = findings_.alerts.back();
        alert.own_message = ByteBuffer{pool_};
        rule.lookout->describe(sighting, rule.label.message, alert.own_message, alert.context);
    }
}

}  // namespace hornbill
