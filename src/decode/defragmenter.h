#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>

#include "base/cap.h"
#include "base/stats.h"
#include "config/row.h"
#include "decode/fragment_map.h"
#include "decode/packet.h"

namespace hornbill {

// Hears the numbers of two wire packets that hold fragments of one datagram, one after the other.
using FragmentObserver = std::function<void(std::uint64_t earlier, std::uint64_t later)>;

struct DefragSettings {
    HostPolicies policies;
    PrefixMap<Seconds> host_timeouts;
    Seconds timeout;
    std::uint64_t memcap;
    std::uint32_t most_datagrams, most_pieces;
    bool tracks_vlans;
    // Inline, a datagram that was given up would reach its host uninspected.
    bool refuses_newcomers;
    FragmentObserver on_fragment{};
};

extern const SettingRows defrag_rows;
// From `defrag`, `host-os-policy` and `vlan` of the whole configuration.
DefragSettings read_defrag_settings(const Setting& config, bool refuses_newcomers = false,
                                    FragmentObserver on_fragment = {});

// Reassembles IPv4 and IPv6 datagrams. Its only clock is the time of the fragments.
class Defragmenter {
public:
    // A `cap` stands in for the `memcap` of the settings.
    explicit Defragmenter(DefragSettings settings, Cap* cap = nullptr)
        : settings_{std::move(settings)}, cap_{cap != nullptr ? *cap : own_cap_} {}

    // Returns the datagram that this fragment completes, with its bytes in `storage`.
    // Raises in `events` what is wrong with the fragment.
    std::optional<Layer> add(const Packet& fragment, DecodeEvents& events, Memory& storage);

    void report(Stats& stats) const;

    // The datagrams that are still awaited at this time, so that another process can go on.
    void save(ByteBuffer& out, Time now) const;
    void restore(Bytes saved);

private:
    struct Key {
        std::uint32_t id;
        Address source, destination;
        std::uint8_t protocol;
        std::array<std::uint16_t, 3> vlans;

        auto operator<=>(const Key&) const = default;
    };

    struct Datagram {
        Key key;
        FragmentMap content;
        // From the fragment at offset 0: everything before its content, and where IP starts in
        // that.
        ByteBuffer headers;
        std::uint16_t ip_offset = 0;
        LinkType link{};
        Seconds timeout{};
        Time deadline{};
        std::optional<std::uint32_t> size{};  // of the content, once a last fragment has come
        std::uint64_t latest_packet = 0;
    };
    using Datagrams = std::pmr::list<Datagram>;

    std::optional<Layer> take(const Packet& fragment, DecodeEvents& events, Memory& storage);
    Datagram& start_datagram(const Key& key);
    Datagrams::iterator datagram_of(const Packet& fragment);
    bool expire(Datagrams::iterator datagram, Time now);
    std::optional<Counter> shortage(const Packet& fragment, bool may_overdraw) const;
    bool make_room(const Packet& fragment);
    bool merge(const Packet& fragment, Datagram& datagram);
    void forget(Datagrams::iterator datagram);
    static std::optional<Layer> assemble(const Datagram& datagram, const Packet& last_to_come,
                                         Memory& storage);

    DefragSettings settings_;
    Cap own_cap_{"defrag", "defrag.memcap", settings_.memcap, 1};
    Cap& cap_;
    std::uint64_t booked_ = 0;

    Pool memory_;
    Datagrams datagrams_{&memory_};  // the longest idle first
    std::pmr::map<Key, Datagrams::iterator> index_{&memory_};
    std::size_t piece_count_ = 0;
    Counters counters_;
};

}  // namespace hornbill
