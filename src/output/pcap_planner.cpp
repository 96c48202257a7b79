#include "output/pcap_planner.h"

#include "base/text.h"
#include "output/artefacts.h"
#include "output/sinks/pcap_ring.h"

namespace hornbill {
namespace {

// A member with its comma. No record has a control character of its own.
constexpr std::string_view capture_file_gap = ",\x01";

}  // namespace

void PcapPlanner::leave_gap(JsonWriter& json, std::size_t log, ByteBuffer& artefact_lane) {
    json.raw(after(capture_file_gap, 1));
    Artefact{Artefact::Order::cite, std::to_string(log)}.write(artefact_lane);
}

PcapPlanner::PcapPlanner(const OutputSettings& settings)
    : options_{*settings.packet_log}, fillings_(settings.logs.size()) {
    for (std::string& stamp : options_.stamps_on_disk()) taken_stamps_.insert(std::move(stamp));
}

Bytes PcapPlanner::plan(Bytes orders) {
    result_.clear();
    for (Cursor in{orders}; !in.empty();) {
        Artefact artefact = Artefact::read(in);
        if (artefact.order == Artefact::Order::cite) {
            fillings_[parse_integer<std::size_t>(artefact.path).value_or(0)].push_back(member_);
            continue;
        }
        if (artefact.order == Artefact::Order::miss) {
            first_miss_ = first_miss_.value_or(Time{Microseconds{Cursor{artefact.path}.be64()}});
            continue;
        }
        if (artefact.order == Artefact::Order::packet) {
            place(artefact.path, artefact.bytes.size());
            heading_.assign(artefact.path);
            heading_.append(stamp_);
            artefact.path = heading_.view();
        }
        artefact.write(result_);
    }
    return result_.view();
}

void PcapPlanner::place(Bytes heading, std::size_t packet_size) {
    Cursor in{heading};
    const Time time{Microseconds{in.be64()}};
    const std::uint16_t link = in.be16();
    const std::size_t size = PcapRing::record_header_size + packet_size;
    if (stamp_.empty() || link != link_ || size_ + size > options_.size_limit) begin_file(time);
    link_ = link;
    size_ += size;
}

void PcapPlanner::begin_file(Time time) {
    constexpr std::size_t most_remembered = 65'536;
    if (stamp_.empty()) time = first_miss_.value_or(time);
    while (taken_stamps_.size() >= most_remembered) taken_stamps_.erase(taken_stamps_.begin());
    stamp_ = free_stamp(options_.stamp_of(time),
                        [&](const std::string& each) { return taken_stamps_.contains(each); });
    taken_stamps_.insert(stamp_);
    size_ = PcapRing::file_header_size;

    ByteBuffer text;
    JsonWriter{text}.text("capture_file", options_.path_of(stamp_));
    member_ = ',' + std::string{first(text.view(), text.size() - 1)};
}

Bytes PcapPlanner::fill_gaps(std::size_t log, Bytes records) {
    std::deque<std::string>& fillings = fillings_[log];
    if (fillings.empty()) return records;
    result_.clear();
    for (std::size_t gap = 0;
         !fillings.empty() && (gap = records.find(capture_file_gap)) != Bytes::npos;) {
        result_.append(first(records, gap));
        result_.append(fillings.front());
        fillings.pop_front();
        records.remove_prefix(gap + capture_file_gap.size());
    }
    result_.append(records);
    return result_.view();
}

}  // namespace hornbill
