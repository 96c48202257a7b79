// The layers that a slice leaves to the seams, because their flows may reach beyond it.
#pragma once

#include <unordered_map>

#include "commands/hunt/inspector.h"

namespace hornbill::hunt {

// What one seam has in one slice's file.
struct Bundle {
    static auto fields(auto& self) { return std::tie(self.chunks, self.cut_at, self.has_counts); }

    std::vector<std::uint64_t> chunks;    // their offsets
    std::optional<std::uint64_t> cut_at;  // for lack of room: from this serial on it has nothing
    bool has_counts = false;              // in the place of a tunnel's outer packets
};

class AsideWriter {
public:
    AsideWriter(const Hunt& hunt, const Step& slice, const Worker& worker);

    // `outer` is given for the first layer of a tunnel's packet.
    void add(std::size_t seam, Key key, const Parcel& parcel, const OuterHeaders* outer);
    // Before a tick.
    void write_counts();
    void commit(const KeySet& crossing);

private:
    struct Lane {
        Bundle bundle;
        ByteBuffer waiting;
        std::uint64_t size = 0;
    };
    // The outer packets that have come since one like them was set aside.
    struct Tunnel {
        OuterHeaders headers;
        std::uint32_t file;
        std::size_t seam;
        Worker::OuterPackets packets;
    };

    void write_count(const Tunnel& tunnel);
    void grow(Lane& lane, std::size_t before);
    void write_chunk(Lane& lane);

    const Hunt& hunt_;
    const Step slice_;
    const Worker& worker_;
    RecordWriter file_;
    std::vector<Lane> lanes_;
    std::unordered_map<Key, Tunnel> tunnels_;
    std::uint64_t room_, size_ = 0;
};

class AsideReader {
public:
    static bool is_there(const Folder& folder, const Step& slice);

    AsideReader(const Folder& folder, const Step& slice);

    KeySet crossing() const;
    Bundle bundle(std::size_t seam) const;
    // Returns false if the inspector refuses a count.
    bool deliver(const Bundle& bundle, Inspector& inspector) const;

private:
    std::string path_;
    std::vector<std::uint64_t> index_;  // the offsets of the bundles, and then of the keys
};

}  // namespace hornbill::hunt
