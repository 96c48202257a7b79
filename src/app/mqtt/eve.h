// The `mqtt` object of EVE.
#pragma once

#include <memory>

#include "app/common/rows.h"
#include "app/common/secrets.h"
#include "config/row.h"
#include "protocol/record.h"

namespace hornbill::mqtt {

struct LogOptions {
    std::size_t longest_text;
};

inline constexpr auto text_rows = table_of<LogOptions>({
    {"string-log-limit", as::size<&LogOptions::longest_text>, "1 KiB",
     "How much of a text is logged; 0 is all"},
});
inline constexpr auto record_rows = rows_of_all(password_rows, text_rows);

std::unique_ptr<Recorder> make_recorder(const Setting& options);
// Alerts never carry a password.
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::mqtt
