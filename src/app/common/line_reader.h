#pragma once

#include <optional>

#include "base/bytes.h"
#include "protocol/parser.h"

namespace hornbill {

// Finds the lines of one direction, searching no byte twice. The unused bytes must be offered
// again.
class LineReader {
public:
    struct Line {
        Bytes text;        // without its LF or CR LF
        std::size_t used;  // from the front of what was offered
        bool cut;          // it was too long; the rest of it will be passed over
    };

    // `longest` counts the line's end too. Without a line, `passed_over()` bytes count as used.
    std::optional<Line> next(Bytes bytes, std::size_t longest) {
        passed_over_ = 0;
        if (in_long_line_) {
            const std::size_t end = bytes.find('\n');
            in_long_line_ = end == Bytes::npos;
            passed_over_ = in_long_line_ ? bytes.size() : end + 1;
        }
        const Bytes rest = first(after(bytes, passed_over_), longest);
        const std::size_t end = rest.find('\n', searched_);
        searched_ = 0;
        if (end != Bytes::npos) {
            Bytes text = first(rest, end);
            if (text.ends_with('\r')) text.remove_suffix(1);
            return Line{text, passed_over_ + end + 1, false};
        }
        if (rest.size() < longest) {
            searched_ = rest.size();
            return std::nullopt;
        }
        in_long_line_ = true;
        return Line{rest, passed_over_ + longest, true};
    }

    std::size_t passed_over() const { return passed_over_; }
    // What a parser returns when `next` has found no line in what follows its first `used` bytes.
    Parsed wait(std::size_t used) const { return {used + passed_over_, searched_ + 1}; }

private:
    std::size_t searched_ = 0;
    std::size_t passed_over_ = 0;
    bool in_long_line_ = false;
};

}  // namespace hornbill
