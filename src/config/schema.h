#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/row.h"

namespace hornbill {

// The rows of many tables, each with its path from the root. A key may have several rows.
class Schema {
public:
    struct Entry {
        std::string path;
        const SettingRow* row;
    };

    // The rows must outlive the schema.
    void add(SettingRows rows, const std::string& under = {});

    // Throws an Error for a faulty value, and for what is unsafe and asked for. Returns a warning
    // for each unknown key, and one for all that is unsupported and asked for.
    std::vector<std::string> check(const Setting& root) const;

    const std::vector<Entry>& entries() const { return entries_; }

private:
    std::vector<Entry> entries_;
};

// A line for each row, with tabs between its key, use, values, default and help.
std::string list_settings(const Schema& schema);
// The reference, in Markdown.
std::string describe_settings(const Schema& schema);

}  // namespace hornbill
