#include "commands/hunt/leg_reader.h"

namespace hornbill::hunt {

LegReader::LegReader(const Manifest& manifest, const Plan& plan, std::span<const Leg> legs,
                     Wish wants)
    : manifest_{manifest}, plan_{plan}, wants_{std::move(wants)}, legs_{legs} {}

std::span<const LegReader::Packet> LegReader::next() {
    packets_.clear();
    if (const std::optional<Head> spent = std::exchange(spent_, std::nullopt))
        queue(taps_.at(spent->second), spent->first);
    if (heads_.empty() && !legs_.empty() && wants_ && !wants_(legs_.front())) legs_ = {};
    if (heads_.empty() && !legs_.empty()) start(std::exchange(legs_, legs_.subspan(1)).front());
    while (!heads_.empty() && !spent_) {
        const Head head = heads_.top();
        heads_.pop();
        Tap& tap = taps_.at(head.second);
        do {
            packets_.push_back({&peek(tap), number_++, static_cast<std::uint32_t>(tap.file),
                                static_cast<std::uint32_t>(tap.block.frame_of(tap.at))});
            pass(tap);
        } while (heads_.empty() && tap.packet < tap.end && tap.at < tap.block.packets.size());
        if (tap.packet == tap.end) continue;
        if (tap.at == tap.block.packets.size()) {
            spent_ = head;
        } else {
            queue(tap, head.first);
        }
    }
    return packets_;
}

void LegReader::start(const Leg& leg) {
    std::erase_if(taps_,
                  [&](const auto& tap) { return tap.second.packet == plan_.files[tap.first].end; });
    number_ = leg.first_packet;
    for (const Leg::Part& part : leg.parts) {
        Tap& tap = tap_of(part.file);
        while (tap.packet < part.begin) pass(tap);
        tap.end = part.end;
        queue(tap, Time{});
    }
}

LegReader::Tap& LegReader::tap_of(std::size_t file) {
    if (const auto open = taps_.find(file); open != taps_.end()) return open->second;
    const ArchiveFile& listed = manifest_.files.at(file);
    std::unique_ptr<Source> source = manifest_.open(file, unheard_);
    if (!listed.is_kept_in(FileVersion::of(manifest_.path_of(file)).value_or(FileVersion{})))
        refuse_change(file);
    return taps_.emplace(file, Tap{file, std::move(source)}).first->second;
}

const CapturedPacket& LegReader::peek(Tap& tap) const {
    for (; tap.at == tap.block.packets.size(); tap.at = 0)
        if (!tap.source->fill(tap.block)) refuse_change(tap.file);
    return tap.block.packets[tap.at];
}

void LegReader::pass(Tap& tap) const {
    tap.checksum += Survey::checksum_of(peek(tap));
    ++tap.at;
    const Plan::File& file = plan_.files[tap.file];
    if (++tap.packet == file.packets && tap.checksum != file.checksum) refuse_change(tap.file);
}

void LegReader::queue(Tap& tap, Time order) {
    heads_.emplace(plan_.files[tap.file].order_after(order, peek(tap).time), tap.file);
}

void LegReader::refuse_change(std::size_t file) const {
    throw Error{"{} has changed since the hunt began; hunt again in another folder",
                manifest_.files[file].path};
}

bool LegSource::fill(Block& block) {
    const std::span packets = reader_.next();
    block.packets.clear();
    block.places.clear();
    block.interfaces.clear();
    block.storage.clear();
    if (packets.empty()) return false;
    std::size_t size = 0;
    for (const LegReader::Packet& packet : packets) size += packet.captured->bytes.size();
    block.storage.reserve(size);
    for (const LegReader::Packet& packet : packets) {
        const Bytes bytes = packet.captured->bytes;
        block.storage.append(bytes);
        block.packets.emplace_back(*packet.captured).bytes =
            last(block.storage.view(), bytes.size());
        block.places.push_back(packet.frame);
        if (parts_.on_packet) parts_.on_packet(packet);
        block.interfaces.push_back(&manifest_.files[packet.file].path);
    }
    block.file_name = *block.interfaces.front();
    block.first_frame = 0;
    block.is_renumbered = true;
    block.secrets = std::exchange(parts_.secrets, {});
    block.has_all_secrets = true;
    return true;
}

}  // namespace hornbill::hunt
