#include "detect/find.h"

#include <array>
#include <bit>

namespace hornbill {

// Tests sixteen places at once for the pattern's first and last byte. The compiler's generic
// vectors become SSE2 or NEON, or plain words elsewhere.
std::size_t find_pattern(Bytes bytes, Bytes pattern, bool nocase) {
    if (pattern.size() > bytes.size()) return Bytes::npos;
    using Lanes = char __attribute__((vector_size(16)));
    const std::size_t places = bytes.size() - pattern.size() + 1;
    const char fold = nocase ? ' ' : '\0';
    const auto front = static_cast<char>(pattern.front() | fold);
    const auto back = static_cast<char>(pattern.back() | fold);
    const auto is_at = [&](std::size_t at) {
        return (bytes[at] | fold) == front &&
               equals_pattern(bytes.substr(at, pattern.size()), pattern, nocase);
    };

    std::size_t at = 0;
    for (; at + sizeof(Lanes) <= places; at += sizeof(Lanes)) {
        const auto hits = ((load_word<Lanes>(bytes, at) | fold) == front) &
                          ((load_word<Lanes>(bytes, at + pattern.size() - 1) | fold) == back);
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
        if ((halves[0] | halves[1]) == 0) [[likely]]
            continue;
        for (std::size_t lane = 0; lane < sizeof(Lanes); ++lane)
            if (hits[lane] != 0 && is_at(at + lane)) return at + lane;
    }
    for (; at < places; ++at)
        if (is_at(at)) return at;
    return Bytes::npos;
}

}  // namespace hornbill
