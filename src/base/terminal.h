#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace hornbill {

// What a stream can show.
class Terminal {
public:
    enum class Style : std::uint8_t {
        bold = 1,
        faint = 2,
        red = 31,
        green = 32,
        yellow = 33,
        cyan = 36
    };

    // For text that is kept, and may be shown anywhere.
    Terminal() = default;
    explicit Terminal(std::FILE* stream);

    bool is_there() const { return is_there_; }
    // Whether a line can be drawn over.
    bool redraws() const { return redraws_; }
    // Erases from the cursor on, if it redraws.
    std::string_view eraser() const { return redraws_ ? "\033[K" : ""; }
    bool has_colour() const { return has_colour_; }
    std::size_t width() const;
    std::string styled(Style style, std::string_view text) const;

private:
    int descriptor_ = -1;
    bool is_there_ = false, redraws_ = false, has_colour_ = false;
};

}  // namespace hornbill
