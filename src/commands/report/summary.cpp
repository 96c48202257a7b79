#include "commands/report/summary.h"

namespace hornbill::report {
namespace {

void count_flow(Summary& summary, const Event& event) {
    const JsonView flow = event.json.object("flow");
    const std::uint64_t bytes =
        flow.number("bytes_toserver").value_or(0) + flow.number("bytes_toclient").value_or(0);
    ++summary.flows;
    summary.bytes += bytes;
    summary.host_bytes.add(event.source(), bytes);
    if (event.destination() != event.source()) summary.host_bytes.add(event.destination(), bytes);

    const std::string protocol{event.protocol()};
    summary.protocol_flows.add(protocol == event.json.word("proto") ? "other " + protocol
                                                                    : protocol);
}

}  // namespace

void Summary::add(const Event& event) {
    if (event.type.empty()) {
        ++unreadable_lines;
        return;
    }
    ++records;
    record_types.add(event.type);
    // These bear the time of the run, which may be years after that of a capture.
    if (event.type == "stats" || event.type == "engine") return;

    if (const std::optional<std::int64_t> time = event.time()) {
        timeline.add(*time / 1000);
    } else {
        ++undated_records;
    }
    if (event.type == "alert") ++alerts;
    if (event.type == "flow") count_flow(*this, event);
    if (event.is_request()) names.add(event.name());
}

}  // namespace hornbill::report
