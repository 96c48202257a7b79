#include "flow/flow.h"

#include <algorithm>
#include <utility>

namespace hornbill {
namespace {

// Below 2^51, because many JSON readers hold numbers in a double.
std::uint64_t flow_id(const FlowKey& key, Time start) {
    return mix(key.hash(0), static_cast<std::uint64_t>(start.time_since_epoch().count())) >> 13U;
}

}  // namespace

void MacAddresses::add(Bytes address) {
    Mac mac{};
    std::ranges::copy(first(address, mac.size()), mac.begin());
    if (count < seen.size() && std::ranges::find(all(), mac) == all().end()) seen[count++] = mac;
}

Flow::Flow(const FlowKey& flow_key, const Packet& first, std::uint64_t serial)
    : key{flow_key},
      ends{first.ends},
      start{first.time()},
      last_seen{start},
      id{flow_id(key, start)},
      first_serial{serial},
      esp_spi{first.esp_spi},
      vlans{first.vlans} {}

void Flow::count(const Packet& packet, Direction direction) {
    if (traffic[direction].packets++ == 0) icmp[direction] = {packet.icmp.type, packet.icmp.code};
    Traffic& own = traffic[direction];
    own.bytes += packet.layer->bytes.size();
    own.lowest_ttl = std::min(own.lowest_ttl, packet.ip.ttl);
    own.highest_ttl = std::max(own.highest_ttl, packet.ip.ttl);
    last_seen = std::max(last_seen, packet.time());
    if (senders_macs && !packet.ethernet.empty()) {
        (*senders_macs)[opposite(direction)].add(packet.ethernet);
        (*senders_macs)[direction].add(after(packet.ethernet, 6));
    }
}

void Flow::swap_roles() {
    ends = ends.reversed();
    std::swap(traffic.to_server, traffic.to_client);
    std::swap(is_elephant.to_server, is_elephant.to_client);
    if (senders_macs) std::swap(senders_macs->to_server, senders_macs->to_client);
}

}  // namespace hornbill
