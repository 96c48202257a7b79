#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/shared_set.h"
#include "config/setting.h"

namespace hornbill {

// Reads lists of addresses or ports, such as `[$HOME_NET,!10.1.0.0/16]`, with the variables under
// `vars`. Equal texts share one set, and large sets that are nearly equal share what they have in
// common. Not for two threads at once: copy it.
class Variables {
public:
    Variables() = default;
    explicit Variables(const Setting& vars);

    // These throw an Error that names the faulty part, or if nothing could match.
    std::shared_ptr<const SharedSet<Address>> addresses(std::string_view text);
    std::shared_ptr<const SharedSet<std::uint64_t>> ports(std::string_view text);
    // Whether the text, or a variable in it, uses `!`.
    bool negates_addresses(std::string_view text);

    // For a setting that holds such a list.
    AddressSet addresses(const Setting& setting, std::string_view fallback);
    NumberSet ports(const Setting& setting, std::string_view fallback);

private:
    template <typename T>
    struct Lists {
        using Set = IntervalSet<T>;
        struct Parsed {
            std::shared_ptr<const SharedSet<T>> set;
            bool negates = false;
        };

        const Parsed& parse(std::string_view text, std::size_t depth);
        Parsed parse_item(std::string_view item, std::size_t depth);
        Parsed parse_list(std::string_view items, std::size_t depth);
        std::shared_ptr<const SharedSet<T>> share(Set set);

        std::map<std::string, std::string, std::less<>> definitions;
        std::map<std::string, Parsed, std::less<>> known;
        std::vector<std::shared_ptr<const Set>> bases;  // the large sets, the latest used last
    };

    Lists<Address> addresses_;
    Lists<std::uint64_t> ports_;
};

}  // namespace hornbill
