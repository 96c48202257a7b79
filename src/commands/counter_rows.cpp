#include "commands/counter_rows.h"

#include <algorithm>

#include "protocol/limits.h"

namespace hornbill {

std::vector<CounterRow> all_counter_rows(Protocols protocols) {
    std::vector<CounterRow> rows{counter_table.begin(), counter_table.end()};
    rows.insert(rows.end(), common_limit_rows.begin(), common_limit_rows.end());
    for (const Protocol* protocol : protocols)
        for (const CounterRow& row : protocol->limits)
            if (std::ranges::find(rows, row.name, &CounterRow::name) == rows.end())
                rows.push_back(row);
    return rows;
}

}  // namespace hornbill
