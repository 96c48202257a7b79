#pragma once

#include <bitset>
#include <memory>

#include "config/row.h"
#include "protocol/record.h"

namespace hornbill::smb {

using Kinds = std::bitset<16>;  // of exchanges

struct LogOptions {
    Kinds kinds;
};

Kinds read_kinds(const Setting& list);

inline constexpr auto record_rows = table_of<LogOptions>({
    {"types", as::parsed<&LogOptions::kinds, read_kinds>("a list such as [file, create]"), "",
     "Log only these kinds of transaction"},
});

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::smb
