#include "commands/hunt/set_aside.h"

#include <deque>
#include <functional>

namespace hornbill::hunt {
namespace {

enum class Item : std::uint8_t { parcel, count };

bool lies_within(Bytes inner, Bytes outer) {
    return !std::less{}(inner.data(), outer.data()) &&
           !std::less{}(std::to_address(outer.end()), std::to_address(inner.end()));
}

// A layer's pointers are packed with it, and then say only whether they were null.
void pack_parcel(ByteBuffer& out, const Parcel& parcel) {
    const Layer& layer = parcel.layer;
    pack(out, Item::parcel, parcel);
    if (layer.fragment_events != nullptr) pack(out, *layer.fragment_events);
    if (layer.wire == nullptr) return pack(out, layer.bytes);
    const Bytes wire = layer.wire->bytes;
    const bool is_inside = lies_within(layer.bytes, wire);
    pack(out, *layer.wire, wire, is_inside);
    is_inside ? pack(out, static_cast<std::size_t>(layer.bytes.data() - wire.data()))
              : pack(out, layer.bytes);
}

struct Belongings {
    std::deque<Layer> wires;
    std::deque<DecodeEvents> events;
};

Parcel unpack_parcel(Bytes& in, Belongings& belongings) {
    auto parcel = unpacked<Parcel>(in);
    Layer& layer = parcel.layer;
    if (layer.fragment_events != nullptr)
        layer.fragment_events = &belongings.events.emplace_back(unpacked<DecodeEvents>(in));
    if (layer.wire != nullptr) {
        Layer& wire = belongings.wires.emplace_back(unpacked<Layer>(in));
        unpack(in, wire.bytes);
        wire.fragment_events = nullptr;
        layer.wire = &wire;
        if (unpacked<bool>(in)) {
            layer.bytes = first(after(wire.bytes, unpacked<std::size_t>(in)), layer.bytes.size());
            return parcel;
        }
    }
    unpack(in, layer.bytes);
    return parcel;
}

}  // namespace

AsideWriter::AsideWriter(const Hunt& hunt, const Step& slice, const Worker& worker)
    : hunt_{hunt},
      slice_{slice},
      worker_{worker},
      file_{hunt.folder.of(slice, "aside")},
      lanes_(hunt.seams()),
      room_{hunt.manifest.scratch / hunt.manifest.tasks} {}

// A mirror's tunnel lasts as long as the archive and has all its bytes. So of the outer packets
// that no rule or log wants, only the first after each tick is set aside, and the others counted.
void AsideWriter::add(std::size_t seam, Key key, const Parcel& parcel, const OuterHeaders* outer) {
    Lane& lane = lanes_[seam];
    if (lane.bundle.cut_at) return;
    if (const auto found = tunnels_.find(key); found != tunnels_.end()) {
        Tunnel& tunnel = found->second;
        if (outer != nullptr && *outer == tunnel.headers && parcel.file == tunnel.file)
            return tunnel.packets.add(parcel.layer);
        write_count(tunnel);
        tunnels_.erase(found);
    }
    // Half of the room goes to whoever comes, and the rest only to those within their share.
    if (size_ >= room_ / 2 && lane.size >= room_ / 2 / lanes_.size()) {
        lane.bundle.cut_at = parcel.serial;
        return;
    }
    const std::size_t before = lane.waiting.size();
    pack_parcel(lane.waiting, parcel);
    grow(lane, before);
    constexpr std::size_t most_tunnels = 65'536;
    if (outer == nullptr || tunnels_.size() == most_tunnels) return;
    if (const auto packets = worker_.start_counting(parcel.layer))
        tunnels_.emplace(key, Tunnel{*outer, parcel.file, seam, *packets});
}

void AsideWriter::write_counts() {
    if (tunnels_.empty()) return;
    for (const auto& [key, tunnel] : tunnels_) write_count(tunnel);
    tunnels_.clear();
}

void AsideWriter::write_count(const Tunnel& tunnel) {
    if (tunnel.packets.count == 0) return;
    Lane& lane = lanes_[tunnel.seam];
    const std::size_t before = lane.waiting.size();
    pack(lane.waiting, Item::count, tunnel.packets);
    lane.bundle.has_counts = true;
    grow(lane, before);
}

void AsideWriter::grow(Lane& lane, std::size_t before) {
    constexpr std::size_t for_all_lanes = std::size_t{64} << 20U, most = std::size_t{128} << 10U;
    lane.size += lane.waiting.size() - before;
    size_ += lane.waiting.size() - before;
    if (lane.waiting.size() >= std::min(most, for_all_lanes / lanes_.size())) write_chunk(lane);
}

void AsideWriter::write_chunk(Lane& lane) {
    if (!lane.waiting.empty()) lane.bundle.chunks.push_back(file_.add_bytes(lane.waiting.view()));
    lane.waiting.clear();
}

void AsideWriter::commit(const KeySet& crossing) {
    write_counts();
    std::vector<std::uint64_t> index;
    for (Lane& lane : lanes_) {
        write_chunk(lane);
        index.push_back(file_.add(lane.bundle));
    }
    index.push_back(file_.add(crossing.keys()));
    file_.commit();
    save(hunt_.folder.of(slice_, "index"), index);
}

bool AsideReader::is_there(const Folder& folder, const Step& slice) {
    return exists(folder.of(slice, "index"));
}

AsideReader::AsideReader(const Folder& folder, const Step& slice)
    : path_{folder.of(slice, "aside")},
      index_{load<std::vector<std::uint64_t>>(folder.of(slice, "index"))} {}

KeySet AsideReader::crossing() const {
    return KeySet{load<std::vector<Key>>(path_, index_.at(index_.size() - 1))};
}

Bundle AsideReader::bundle(std::size_t seam) const { return load<Bundle>(path_, index_.at(seam)); }

bool AsideReader::deliver(const Bundle& bundle, Inspector& inspector) const {
    ByteBuffer buffer;
    for (const std::uint64_t offset : bundle.chunks) {
        Belongings belongings;
        for (Bytes chunk = read_record(path_, offset, buffer); !chunk.empty();) {
            if (unpacked<Item>(chunk) == Item::parcel) {
                inspector.add(unpack_parcel(chunk, belongings));
            } else if (!inspector.add(take_object<Worker::OuterPackets>(chunk))) {
                return false;
            }
        }
        inspector.flush();
    }
    return true;
}

}  // namespace hornbill::hunt
