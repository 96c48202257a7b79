#include "app/common/line_reader.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace hornbill {
namespace {

// A line that was cut is marked with a `+`.
std::vector<std::string> lines_of(Bytes stream, std::size_t piece_size) {
    constexpr std::size_t longest = 6;
    LineReader reader;
    std::vector<std::string> lines;
    std::string unused;
    for (; !stream.empty(); stream = after(stream, piece_size)) {
        unused += first(stream, piece_size);
        while (const auto line = reader.next(unused, longest)) {
            lines.push_back(std::string{line->text} + (line->cut ? "+" : ""));
            unused.erase(0, line->used);
        }
        const Parsed waiting = reader.wait(0);
        unused.erase(0, waiting.used);
        EXPECT_EQ(waiting.needed, unused.size() + 1);
        EXPECT_LT(unused.size(), longest);
    }
    return lines;
}

TEST(LineReader, FindsTheSameLinesInPiecesOfAnySize) {
    struct Case {
        Bytes stream;
        std::vector<std::string> lines;
    };
    const std::vector<Case> cases{
        {"a\r\nb\n\r\n\nc", {"a", "b", "", ""}},
        {"a\rb\r\n", {"a\rb"}},
        {"1234\r\n12345\n", {"1234", "12345"}},
        {"12345\r\nnext\n", {"12345\r+", "next"}},
        {"12345678901234567890\nabcdefg\nnext\n", {"123456+", "abcdef+", "next"}},
    };
    for (const Case& row : cases)
        for (std::size_t size = 1; size <= row.stream.size(); ++size)
            EXPECT_EQ(lines_of(row.stream, size), row.lines) << row.stream << " by " << size;
}

}  // namespace
}  // namespace hornbill
