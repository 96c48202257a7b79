#include "decode/defragmenter.h"

#include "base/packing.h"
#include "decode/checksum.h"
#include "decode/headers.h"
#include "decode/store.h"

namespace hornbill {
namespace {

struct FragmentFamily {
    Counter fragments, reassembled;
    DecodeEvent too_large, overlap, ignored;
    std::size_t max_content_size;
};

constexpr FragmentFamily ipv4_fragments{"defrag.ipv4.fragments",   "defrag.ipv4.reassembled",
                                        "ipv4.frag_pkt_too_large", "ipv4.frag_overlap",
                                        "ipv4.frag_ignored",       UINT16_MAX - ipv4_header_size};
constexpr FragmentFamily ipv6_fragments{"defrag.ipv6.fragments",   "defrag.ipv6.reassembled",
                                        "ipv6.frag_pkt_too_large", "ipv6.frag_overlap",
                                        "ipv6.frag_ignored",       UINT16_MAX};

struct FragmentHosts {
    std::vector<Prefix> networks;
    Seconds timeout;
};

std::vector<Prefix> read_fragment_networks(const Setting& list) { return list.networks(); }
HostPolicies read_host_policies(const Setting& section) { return HostPolicies{section}; }

constexpr std::uint64_t longest_timeout = 86400;
constexpr std::uint32_t usual_fragment_limit = 65535;

constexpr auto fragment_hosts_table = table_of<FragmentHosts>({
    {"address", as::parsed<&FragmentHosts::networks, read_fragment_networks>("networks"), "",
     "Destinations with a timeout of their own"},
    {"timeout", as::seconds<&FragmentHosts::timeout, 1, longest_timeout>, "", "That timeout"},
});

constexpr auto defrag_table = table_of<DefragSettings>({
    {"defrag.memcap", as::size<&DefragSettings::memcap>, "32 MiB", "The memory for fragments"},
    {"defrag.trackers", as::count<&DefragSettings::most_datagrams>, "65535",
     "How many datagrams may be incomplete"},
    {"defrag.max-frags", as::count<&DefragSettings::most_pieces>, "65535",
     "How many fragments may wait"},
    {"defrag.timeout", as::seconds<&DefragSettings::timeout, 1, longest_timeout>, "60",
     "How long a datagram waits for its next fragment"},
    {"defrag.host-config.*.*", as::section<fragment_hosts_table>, "", ""},
    {"defrag.hash-size", as::no_effect, "", "The table grows by itself"},
    {"defrag.prealloc", as::no_effect, "", "The table grows by itself"},
    {"host-os-policy",
     as::parsed<&DefragSettings::policies, read_host_policies>("networks, by system"), "",
     "Which copy of overlapping data a host keeps; the usual is bsd"},
    {"vlan.use-for-tracking", as::flag<&DefragSettings::tracks_vlans>, "yes",
     "Whether VLANs keep flows and fragments apart"},
});

// These two turn the headers of the first fragment into those of the whole datagram.

void mend_ipv4_header(std::span<char> header, std::size_t length) {
    const Bytes view{header.data(), header.size()};
    const std::uint16_t old_sum = internet_sum(view);
    store_be16(header, 2, length);
    store_be16(header, 6, 0);
    store_be16(header, 10, 0);
    // The header sums to what it did, so a wrong checksum stays wrong.
    const auto missing = static_cast<std::uint16_t>(~internet_sum(view));
    store_be16(header, 10, internet_sum({}, std::uint64_t{old_sum} + missing));
}

void mend_ipv6_headers(std::span<char> headers, std::size_t length, char next_header) {
    store_be16(headers, 4, length);
    headers[last_next_header_offset({headers.data(), headers.size()})] = next_header;
}

}  // namespace

constinit const SettingRows defrag_rows = defrag_table;

DefragSettings read_defrag_settings(const Setting& config, bool refuses_newcomers,
                                    FragmentObserver on_fragment) {
    DefragSettings settings = defrag_table.read(config);
    settings.refuses_newcomers = refuses_newcomers;
    settings.on_fragment = std::move(on_fragment);
    for (std::uint32_t* limit : {&settings.most_datagrams, &settings.most_pieces})
        if (*limit == 0) *limit = usual_fragment_limit;
    for (const auto& [name, section] : config["defrag.host-config"].named_items()) {
        FragmentHosts hosts{.timeout = settings.timeout};
        fragment_hosts_table.update(hosts, section);
        for (const Prefix& network : hosts.networks)
            settings.host_timeouts.assign(network, hosts.timeout);
    }
    return settings;
}

std::optional<Layer> Defragmenter::add(const Packet& fragment, DecodeEvents& events,
                                       Memory& storage) {
    const std::optional<Layer> whole = take(fragment, events, storage);
    cap_.rebook(booked_, memory_.bytes_in_use());
    booked_ = memory_.bytes_in_use();
    return whole;
}

std::optional<Layer> Defragmenter::take(const Packet& fragment, DecodeEvents& events,
                                        Memory& storage) {
    const FragmentFamily& family = fragment.ip_version() == 4 ? ipv4_fragments : ipv6_fragments;
    ++counters_[family.fragments];
    if (fragment.ip.fragment_offset + fragment.ip.content.size() > family.max_content_size) {
        events.raise(family.too_large);
        return std::nullopt;
    }

    const auto datagram = datagram_of(fragment);
    if (!make_room(fragment)) {
        events.raise(family.ignored);
        if (!settings_.refuses_newcomers || datagram->content.piece_count() == 0) forget(datagram);
        return std::nullopt;
    }
    const std::uint64_t earlier = std::exchange(datagram->latest_packet, fragment.layer->number);
    if (settings_.on_fragment && earlier != 0)
        settings_.on_fragment(earlier, fragment.layer->number);
    if (merge(fragment, *datagram)) events.raise(family.overlap);
    if (!datagram->size || datagram->content.unbroken_size() < *datagram->size) return std::nullopt;

    std::optional<Layer> whole = assemble(*datagram, fragment, storage);
    if (whole) {
        ++counters_[family.reassembled];
    } else {
        events.raise(family.too_large);
    }
    forget(datagram);
    return whole;
}

void Defragmenter::report(Stats& stats) const {
    counters_.report(stats);
    stats.add("defrag.memuse", memory_.bytes_in_use());
}

bool Defragmenter::expire(Datagrams::iterator datagram, Time now) {
    if (now < datagram->deadline) return false;
    ++counters_["defrag.wrk.tracker_timeout"];
    forget(datagram);
    return true;
}

void Defragmenter::save(ByteBuffer& out, Time now) const {
    for (const Datagram& each : datagrams_) {
        if (each.deadline <= now) continue;
        pack(out, each.key, each.headers.view(), each.ip_offset, each.link, each.deadline,
             each.size);
        each.content.save(out);
    }
}

void Defragmenter::restore(Bytes saved) {
    while (!saved.empty()) {
        Datagram& each = start_datagram(unpacked<Key>(saved));
        each.headers.assign(unpacked<Bytes>(saved));
        unpack(saved, each.ip_offset, each.link, each.deadline, each.size);
        each.content.restore(saved);
        piece_count_ += each.content.piece_count();
    }
}

Defragmenter::Datagram& Defragmenter::start_datagram(const Key& key) {
    datagrams_.push_back({
        .key = key,
        .content{memory_, settings_.policies.of(key.destination)},
        .headers = ByteBuffer{memory_},
        .timeout = settings_.host_timeouts.find(key.destination).value_or(settings_.timeout),
    });
    index_.emplace(key, std::prev(datagrams_.end()));
    return datagrams_.back();
}

// Finds or makes the fragment's datagram, and puts it last.
Defragmenter::Datagrams::iterator Defragmenter::datagram_of(const Packet& fragment) {
    const Time now = fragment.time();
    const Endpoints& ends = fragment.ends;
    const Key key{fragment.ip.id, ends.source, ends.destination, ends.protocol,
                  settings_.tracks_vlans ? fragment.vlans.ids : Vlans{}.ids};
    if (const auto found = index_.find(key); found != index_.end() && !expire(found->second, now)) {
        datagrams_.splice(datagrams_.end(), datagrams_, found->second);
    } else {
        start_datagram(key);
    }
    datagrams_.back().deadline = std::chrono::floor<Seconds>(now) + datagrams_.back().timeout;
    return std::prev(datagrams_.end());
}

// The counter of the limit that the fragment would exceed, if any. To overdraw is to have half as
// much again. Where several readers share the cap, none gives way while it is within its share.
std::optional<Counter> Defragmenter::shortage(const Packet& fragment, bool may_overdraw) const {
    const auto most = [&](std::uint64_t limit) {
        return may_overdraw ? limit + (limit / 2) : limit;
    };
    if (piece_count_ >= most(settings_.most_pieces)) return Counter{"defrag.max_frags_reached"};
    const std::uint64_t own = memory_.bytes_in_use() + fragment.layer->bytes.size();
    const std::uint64_t limit = most(cap_.limit());
    if (datagrams_.size() > settings_.most_datagrams ||
        (cap_.use() - booked_ + own > limit && own > limit / cap_.holders()))
        return Counter{"defrag.max_trackers_reached"};
    return std::nullopt;
}

// Gives up the longest idle datagrams, so that a flood cannot shut out those that come after it.
// Only here does one datagram's time end another, which may be of a different clock.
// Returns false if the fragment is refused, or its own datagram is too much by itself.
bool Defragmenter::make_room(const Packet& fragment) {
    const bool has_begun = datagrams_.back().content.piece_count() > 0;
    while (const auto counter = shortage(fragment, settings_.refuses_newcomers && has_begun)) {
        if (expire(datagrams_.begin(), fragment.time())) continue;
        ++counters_[*counter];
        if (datagrams_.size() == 1 || settings_.refuses_newcomers) return false;
        ++counters_["defrag.tracker_hard_reuse"];
        forget(datagrams_.begin());
    }
    return true;
}

// Returns whether the fragment overlaps another.
bool Defragmenter::merge(const Packet& fragment, Datagram& datagram) {
    const IpFields& ip = fragment.ip;
    piece_count_ -= datagram.content.piece_count();
    const FragmentMap::Outcome outcome = datagram.content.add(ip.fragment_offset, ip.content);
    piece_count_ += datagram.content.piece_count();

    if (outcome.kept_first_byte) {
        const Bytes frame = fragment.layer->bytes;
        const auto link_size = static_cast<std::size_t>(ip.header.data() - frame.data());
        // Only a contrived frame has more link headers than a layer can skip.
        datagram.ip_offset = link_size <= UINT16_MAX ? static_cast<std::uint16_t>(link_size) : 0;
        datagram.link = datagram.ip_offset == link_size ? fragment.layer->link : LinkType::raw;
        datagram.headers.assign(first(frame, datagram.ip_offset));
        datagram.headers.append(ip.header);
    }
    if (outcome.kept_any && !ip.more_fragments()) {
        const auto end = static_cast<std::uint32_t>(ip.fragment_offset + ip.content.size());
        datagram.size = std::min(end, datagram.size.value_or(end));
    }
    return outcome.overlaps;
}

void Defragmenter::forget(Datagrams::iterator datagram) {
    piece_count_ -= datagram->content.piece_count();
    index_.erase(datagram->key);
    datagrams_.erase(datagram);
}

// Returns nothing if, with the options of its first fragment, the datagram is too long for IP.
std::optional<Layer> Defragmenter::assemble(const Datagram& datagram, const Packet& last_to_come,
                                            Memory& storage) {
    const bool is_ipv4 = datagram.key.source.version == 4;
    Bytes headers = datagram.headers.view();
    const Bytes fragment_header = last(headers, is_ipv4 ? 0 : ipv6_fragment_header_size);
    headers.remove_suffix(fragment_header.size());
    const std::size_t size = headers.size() + datagram.size.value_or(0);
    const std::size_t length = size - datagram.ip_offset - (is_ipv4 ? 0 : ipv6_header_size);
    if (length > UINT16_MAX) return std::nullopt;

    const std::span<char> bytes{static_cast<char*>(storage.allocate(size)), size};
    headers.copy(bytes.data(), headers.size());
    datagram.content.copy_to(bytes.subspan(headers.size()));
    const std::span<char> ip_headers = bytes.first(headers.size()).subspan(datagram.ip_offset);
    if (is_ipv4) {
        mend_ipv4_header(ip_headers, length);
    } else {
        mend_ipv6_headers(ip_headers, length, fragment_header[0]);
    }

    const Layer& from = *last_to_come.layer;
    return Layer{
        .bytes{bytes.data(), size},
        .time = from.time,
        .number = from.number,
        .wire = from.wire,
        .vlans = last_to_come.vlans,
        .link = datagram.link,
        .origin = Origin::reassembled,
        .depth = from.depth,
        .start = is_ipv4 ? Header::ipv4 : Header::ipv6,
        .headers_before = last_to_come.header_count,
        .start_offset = datagram.ip_offset,
    };
}

}  // namespace hornbill
