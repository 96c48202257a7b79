#pragma once

#include <map>
#include <vector>

#include "base/address.h"
#include "config/setting.h"

namespace hornbill {

struct Prefix {
    Address network;
    unsigned host_bits = 0;
};

// A list of addresses and networks such as `10.0.0.0/8`. Throws an Error for anything else.
std::vector<Prefix> read_prefixes(const Setting& list);

Address without_host_bits(Address address, unsigned host_bits);

// Values by network, where the longest prefix wins.
template <typename Value>
class PrefixMap {
public:
    void assign(const Setting& list, const Value& value) {
        for (const Prefix& prefix : read_prefixes(list))
            by_host_bits_[prefix.host_bits].insert_or_assign(prefix.network, value);
    }

    Value find(const Address& address, const Value& fallback) const {
        for (const auto& [host_bits, networks] : by_host_bits_) {
            const auto found = networks.find(without_host_bits(address, host_bits));
            if (found != networks.end()) return found->second;
        }
        return fallback;
    }

private:
    std::map<unsigned, std::map<Address, Value>> by_host_bits_;
};

}  // namespace hornbill
