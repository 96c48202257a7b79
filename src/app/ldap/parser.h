#pragma once

#include "protocol/protocol.h"

namespace hornbill::ldap {

Recognition recognise(const Sample& sample);
struct Options {
    std::size_t most_exchanges, most_responses;
    bool lists_attribute_types;
};

inline constexpr auto setting_rows = table_of<Options>({
    {"max-tx", as::count<&Options::most_exchanges>, "256", "Open transactions in a flow"},
    {"max-responses", as::count<&Options::most_responses>, "1024",
     "Responses kept for one request"},
});

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ldap
