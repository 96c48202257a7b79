#include "codec/csv.h"

#include <algorithm>

#include "base/text.h"

namespace hornbill {
namespace {

// U+202A to U+202E and U+2066 to U+2069 reorder text, so that a program looks like a document.
bool starts_with_reordering(Bytes text) {
    const Bytes start = first(text, 3);
    return utf8_length(text) == 3 && ((start >= "\xe2\x80\xaa" && start <= "\xe2\x80\xae") ||
                                      (start >= "\xe2\x81\xa6" && start <= "\xe2\x81\xa9"));
}

void append_visible(ByteBuffer& out, Bytes text) {
    while (!text.empty()) {
        const std::size_t size =
            starts_with_reordering(text) ? 1 : std::max<std::size_t>(utf8_length(text), 1);
        append_printable(out, first(text, size));
        text.remove_prefix(size);
    }
}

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
    append_visible(visible, text);
    append_text_cell(out, visible.view());
}

}  // namespace hornbill
