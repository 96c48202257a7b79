#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "base/address.h"

namespace hornbill {

// An IP network.
struct Prefix {
    constexpr Address last() const { return first.with_low_bits(host_bits, true); }

    Address first;
    unsigned host_bits = 0;
};

// `10.0.0.0/8`, `10.0.0.0/255.0.0.0`, `fd00::/8`, or one address. Host bits are dropped.
std::optional<Prefix> parse_prefix(std::string_view text);

// Values by network, where the longest prefix wins.
template <typename Value>
class PrefixMap {
public:
    void assign(const Prefix& prefix, const Value& value) {
        by_host_bits_[prefix.host_bits].insert_or_assign(prefix.first, value);
    }
    // The same, but a network that has a value keeps it.
    void insert(const Prefix& prefix, const Value& value) {
        by_host_bits_[prefix.host_bits].emplace(prefix.first, value);
    }

    std::optional<Value> find(const Address& address) const {
        for (const auto& [host_bits, networks] : by_host_bits_) {
            const auto found = networks.find(address.with_low_bits(host_bits, false));
            if (found != networks.end()) return found->second;
        }
        return std::nullopt;
    }

private:
    std::map<unsigned, std::map<Address, Value>> by_host_bits_;
};

}  // namespace hornbill
