// Both searches test many places at once for the pattern's first and last byte.
#include "search/find.h"

#include <array>
#include <bit>

#include "search/vectors.h"

namespace hornbill {

// The compiler's generic vectors become SSE2 or NEON, or plain words elsewhere.
std::size_t find_pattern_portably(Bytes bytes, Bytes pattern, bool nocase) {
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

#ifdef __x86_64__

namespace {

// It has the time to test the middle byte too.
[[gnu::target("avx512bw,bmi2")]] std::size_t find_by_avx512(Bytes bytes, Bytes pattern,
                                                            bool nocase) {
    if (pattern.size() > bytes.size()) return Bytes::npos;
    const std::size_t places = bytes.size() - pattern.size() + 1;
    const __m512i fold = _mm512_set1_epi8(nocase ? ' ' : '\0');
    const std::size_t half = pattern.size() / 2, end = pattern.size() - 1;
    const __m512i front = _mm512_set1_epi8(pattern.front()),
                  middle = _mm512_set1_epi8(pattern[half]), back = _mm512_set1_epi8(pattern.back());
    const auto hits_at = [&](std::size_t at, std::uint64_t lanes)
                             __attribute__((target("avx512bw"), always_inline)) {
                                 const char* const start = bytes.data() + at;
                                 const __m512i differences =
                                     (_mm512_maskz_loadu_epi8(lanes, start) ^ front) |
                                     (_mm512_maskz_loadu_epi8(lanes, start + half) ^ middle) |
                                     (_mm512_maskz_loadu_epi8(lanes, start + end) ^ back);
                                 return _mm512_mask_testn_epi8_mask(lanes, differences, ~fold);
                             };
    constexpr std::size_t step = sizeof fold;
    for (std::size_t at = 0; at < places; at += step) {
        // Loads without a mask are quicker.
        while (at + (2 * step) < places &&
               (hits_at(at, UINT64_MAX) | hits_at(at + step, UINT64_MAX)) == 0)
            at += 2 * step;
        for (std::uint64_t hits = hits_at(at, first_lanes(places - at)); hits != 0;
             hits &= hits - 1) {
            const std::size_t place = at + static_cast<std::size_t>(std::countr_zero(hits));
            if (equals_pattern(bytes.substr(place, pattern.size()), pattern, nocase)) return place;
        }
    }
    return Bytes::npos;
}

}  // namespace

#endif

std::size_t find_pattern(Bytes bytes, Bytes pattern, bool nocase) {
#ifdef __x86_64__
    if (best_vectors() == Vectors::avx512) return find_by_avx512(bytes, pattern, nocase);
#endif
    return find_pattern_portably(bytes, pattern, nocase);
}

}  // namespace hornbill
