#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "protocol/protocol.h"

namespace hornbill {

// A protocol's place in the list, or one of these two.
enum class ProtocolId : std::uint8_t { failed = 62, unknown = 63 };

constexpr std::size_t index_of(ProtocolId id) { return static_cast<std::size_t>(id); }
constexpr bool is_protocol(ProtocolId id) { return id < ProtocolId::failed; }

class ProtocolSet {
public:
    constexpr ProtocolSet() = default;
    constexpr explicit ProtocolSet(ProtocolId id) : bits_{std::uint64_t{1} << index_of(id)} {}
    static constexpr ProtocolSet any() { return ProtocolSet{UINT64_MAX}; }

    constexpr bool contains(ProtocolId id) const { return (bits_ >> index_of(id) & 1U) != 0; }
    constexpr bool empty() const { return bits_ == 0; }
    constexpr ProtocolSet operator|(ProtocolSet other) const {
        return ProtocolSet{bits_ | other.bits_};
    }
    constexpr ProtocolSet operator&(ProtocolSet other) const {
        return ProtocolSet{bits_ & other.bits_};
    }
    constexpr bool operator==(const ProtocolSet&) const = default;

private:
    constexpr explicit ProtocolSet(std::uint64_t bits) : bits_{bits} {}

    std::uint64_t bits_ = 0;
};

// The lists may name variables, so they are read once those are known.
struct DetectionPorts {
    Setting of_server, of_client;
};

inline constexpr auto port_rows = table_of<DetectionPorts>({
    {"dp", as::later<&DetectionPorts::of_server>("ports"), "",
     "Server ports on which a weak signature counts"},
    {"sp", as::later<&DetectionPorts::of_client>("ports"), "",
     "Client ports on which a weak signature counts"},
    {"toserver", as::later<&DetectionPorts::of_server>("ports"), "", "An old name of `dp`"},
    {"toclient", as::later<&DetectionPorts::of_client>("ports"), "", "An old name of `sp`"},
});

struct ProtocolSwitches {
    enum class Mode : std::uint8_t { usual, off, detection_only, on };

    static Mode read(const Setting& setting);
    static constexpr std::string_view words = "yes, no, auto, detection-only";

    Mode both = Mode::usual;
    std::optional<Mode> tcp, udp;
};

// The keys that every protocol has under `app-layer.protocols.NAME`.
inline constexpr auto protocol_rows = table_of<ProtocolSwitches>({
    {"enabled",
     as::parsed<&ProtocolSwitches::both, ProtocolSwitches::read>(ProtocolSwitches::words), "auto",
     "Whether the protocol is recognised and parsed"},
    {"tcp.enabled",
     as::parsed<&ProtocolSwitches::tcp, ProtocolSwitches::read>(ProtocolSwitches::words), "",
     "In place of `enabled`, over TCP"},
    {"udp.enabled",
     as::parsed<&ProtocolSwitches::udp, ProtocolSwitches::read>(ProtocolSwitches::words), "",
     "In place of `enabled`, over UDP"},
    {"detection-ports", as::section<port_rows>, "", "In place of the protocol's usual ports"},
    {"tcp.detection-ports", as::section<port_rows>, "", "The same, over TCP only"},
    {"udp.detection-ports", as::section<port_rows>, "", "The same, over UDP only"},
});

// The protocols of this build, with what the configuration makes of each.
class ProtocolList {
public:
    struct Entry {
        ProtocolId id;
        const Protocol* protocol;
        Setting section;  // under `app-layer.protocols`
        bool over_tcp, over_udp;
        bool parsed;  // not if it is `detection-only`

        bool enabled() const { return over_tcp || over_udp; }
    };

    ProtocolList(Protocols protocols, const Setting& sections);

    auto begin() const { return entries_.begin(); }
    auto end() const { return entries_.end(); }
    std::size_t size() const { return entries_.size(); }
    const Protocol& operator[](ProtocolId id) const { return *entries_[index_of(id)].protocol; }

    const Entry* find(std::string_view name) const;
    // Those to which a rule applies that names this one.
    ProtocolSet matched_by(std::string_view name) const;
    std::string_view name_of(ProtocolId id) const;

private:
    std::vector<Entry> entries_;
};

}  // namespace hornbill
