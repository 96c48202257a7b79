#include "codec/csv.h"

#include "base/text.h"

namespace hornbill {
namespace {

// A spreadsheet takes text for a formula by its first character, and in many countries it starts a
// new cell at a semicolon.
void append_text_cell(ByteBuffer& out, Bytes text) {
    out.append('"');
    bool starts_cell = true;
    for (const char c : text) {
        if (starts_cell && Bytes{"=+-@"}.find(c) != Bytes::npos) out.append('\'');
        if (c == '"') out.append('"');
        out.append(c);
        starts_cell = c == ';' || (starts_cell && (c == ' ' || c == '"'));
    }
    out.append('"');
}

}  // namespace

void append_csv_text(ByteBuffer& out, Bytes text) {
    ByteBuffer visible{out.memory()};
    append_printable(visible, text);
    append_text_cell(out, visible.view());
}

}  // namespace hornbill
