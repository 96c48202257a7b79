#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/address.h"

struct MMDB_s;

namespace hornbill {

// A database in MaxMind's format that gives the country of an address. All workers share it.
class Countries {
public:
    // Throws an Error that names the file.
    explicit Countries(const std::string& path);

    // The ISO 3166 code, or nothing.
    std::string_view of(const Address& address) const;

private:
    std::shared_ptr<MMDB_s> database_;
};

}  // namespace hornbill
