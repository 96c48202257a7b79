// Who is behind an address: its MAC, host name, users and software, as the traffic claims them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "commands/report/event.h"
#include "commands/report/texts.h"

namespace hornbill::report {

class Identities {
public:
    void add(const Event& event);

    // The records with a fact for which there was no room.
    std::uint64_t left_out() const { return left_out_; }
    void write(JsonWriter& out, std::int64_t origin) const;

private:
    // Both are literals. Each kind has room of its own, so that user agents crowd out no user.
    struct Kind {
        std::string_view what, source;
        auto operator<=>(const Kind&) const = default;
    };
    struct Fact {
        std::string value;
        std::optional<std::int64_t> first_seen;
    };
    struct Facts {
        std::map<std::string, std::vector<Fact>, std::less<>> by_address;
        std::size_t size = 0;
    };
    struct DhcpClient {
        std::string name, vendor;
    };

    void note(const Event& event, Bytes address, Kind kind, Bytes value);
    void add_dhcp(const Event& event);
    void add_kerberos(const Event& event);
    void add_smb(const Event& event);

    std::map<Kind, Facts> facts_;
    // By MAC: a client gives its name before it has an address.
    TextMap<DhcpClient> dhcp_clients_;
    std::uint64_t left_out_ = 0;
};

}  // namespace hornbill::report
