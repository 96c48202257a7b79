#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "capture/live/live_settings.h"
#include "decode/packet.h"
#include "flow/verdict.h"

struct libnet_context;  // NOLINT(readability-identifier-naming)

namespace hornbill {

// Tells the ends of a rejected packet so: by a TCP reset, or else by an ICMP "administratively
// prohibited". Only a live sensor has one, which its threads share.
class Rejecter {
public:
    // Opens its sockets, and so comes before privileges are dropped. Answers leave through `device`
    // if one is named, in copy mode through the bridged interfaces, and otherwise by the routing
    // table. Throws an Error if it cannot open a `device` that is not also read.
    Rejecter(const LiveSettings& settings, const std::string& device);

    // Returns false if an answer was due and could not be sent.
    bool reject(const Packet& packet, const Verdict& verdict, const std::string& interface);

private:
    using Context = std::unique_ptr<libnet_context, void (*)(libnet_context*)>;
    struct Devices {
        std::string to_source, to_destination;
    };

    bool answer(const Packet& packet, bool to_source, bool was_dropped, const std::string& device);

    std::mutex mutex_;
    Context routed_v4_, routed_v6_;           // null without the right to send
    std::map<std::string, Context> links_;    // by device
    std::map<std::string, Devices> devices_;  // by the interface that the packet came from
};

}  // namespace hornbill
