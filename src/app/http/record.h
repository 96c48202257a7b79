// The `http` object of EVE records.
#pragma once

#include <memory>

#include "app/common/rows.h"
#include "app/http/disclosure.h"
#include "config/row.h"
#include "protocol/record.h"

namespace hornbill::http {

inline constexpr auto record_rows = rows_of_all(extended_rows, disclosure_rows);

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);
Bytes take_body(Transaction& transaction, Direction direction);

}  // namespace hornbill::http
