// Sifting a buffer through the filter, with vector instructions where the processor has them.
#include <bit>
#include <limits>

#include "search/gram_index.h"

namespace hornbill {

#ifdef __x86_64__

// Eight places at a time, which do just what `may_have` does for one.
template <typename Word, std::size_t stride>
[[gnu::target("avx2")]] void GramIndex::sift_by_gathers(Bytes bytes, Sieve& sieve) const {
    using Lanes = std::uint32_t __attribute__((vector_size(32)));
    constexpr std::size_t reach = sizeof(Word) == 8 ? sizeof(Lanes) + 4 : (4 * stride) + 16;
    // For each byte of each lane, where it lies in its half's 16 bytes; -1 makes it zero.
    static constexpr auto sources = [] {
        std::array<char, sizeof(Lanes)> all{};
        for (std::size_t byte = 0; byte < all.size(); ++byte)
            all[byte] = byte % 4 < sizeof(Word)
                            ? static_cast<char>((byte / 4 % 4 * stride) + (byte % 4))
                            : '\xff';
        return all;
    }();
    __m256i spread{};
    std::memcpy(&spread, sources.data(), sizeof spread);
    const auto* const words = reinterpret_cast<const int*>(filter_.data());
    std::size_t at = sieve.at, count = sieve.count;
    for (; at + reach <= bytes.size() && count + 8 <= sieve.hits.size(); at += 8 * stride) {
        Lanes low{}, high{};
        if constexpr (sizeof(Word) == 8) {
            static_assert(stride == 4);
            std::memcpy(&low, bytes.data() + at, sizeof low);
            std::memcpy(&high, bytes.data() + at + 4, sizeof high);
            high |= case_bits<std::uint32_t>;
        } else {
            const __m256i halves = _mm256_set_m128i(load_word<__m128i>(bytes, at + (4 * stride)),
                                                    load_word<__m128i>(bytes, at));
            low = reinterpret_cast<Lanes>(_mm256_shuffle_epi8(halves, spread));
        }
        const Lanes hash =
            (low | static_cast<std::uint32_t>(case_bits<Word>)) * low_factor + high * high_factor;
        const auto word = reinterpret_cast<Lanes>(
            _mm256_i32gather_epi32(words, reinterpret_cast<__m256i>(hash >> shift_), 4));
        const Lanes passes =
            (word >> (hash >> first_bit & 31U) & word >> (hash >> second_bit & 31U)) << 31U;
        for (auto lanes =
                 static_cast<unsigned>(_mm256_movemask_ps(reinterpret_cast<__m256>(passes)));
             lanes != 0; lanes &= lanes - 1)
            sieve.hits[count++] = at + (static_cast<std::size_t>(std::countr_zero(lanes)) * stride);
    }
    sieve.at = at;
    sieve.count = count;
}

// Sixty-four bytes at a time. The few places that pass the small filter are then put to the large
// one, in a second loop so that the first has no branch to guess.
template <typename Word, std::size_t stride>
[[gnu::target("avx512bw,bmi2")]] void GramIndex::sift_by_registers(Bytes bytes,
                                                                   Sieve& sieve) const {
    using Lanes = std::uint32_t __attribute__((vector_size(64)));
    constexpr auto gram_bits = static_cast<std::uint32_t>(std::numeric_limits<Word>::max());
    struct Survivors {
        std::size_t at;
        std::uint64_t places;  // sixteen bits, for every fourth place, from each of the first four
    };
    std::array<Survivors, 64> survivors;
    std::size_t groups = 0, count = 0, at = sieve.at;
    const auto& parts = in_registers_->parts;
    for (; at + sizeof(Word) <= bytes.size() && groups < survivors.size() &&
           count + sizeof(Lanes) <= sieve.hits.size();
         at += sizeof(Lanes)) {
        const std::size_t left = bytes.size() - at;
        std::uint64_t places = 0;
#pragma GCC unroll 4
        for (std::size_t phase = 0; phase < 4; phase += stride) {
            const char* const start = bytes.data() + at + phase;
            Lanes low{}, high{};
            if (left >= sizeof(Lanes) + 4) [[likely]] {
                std::memcpy(&low, start, sizeof low);
                std::memcpy(&high, start + (sizeof(Word) == 8 ? 4 : 0), sizeof high);
            } else if (left >= phase + sizeof(Word)) {
                low = reinterpret_cast<Lanes>(
                    _mm512_maskz_loadu_epi8(first_lanes(left - phase), start));
                if constexpr (sizeof(Word) == 8)
                    high = reinterpret_cast<Lanes>(
                        _mm512_maskz_loadu_epi8(first_lanes(left - 4), start + 4));
            }
            Lanes hash = ((low | case_bits<std::uint32_t>)&gram_bits) * low_factor;
            if constexpr (sizeof(Word) == 8) hash += (high | case_bits<std::uint32_t>)*high_factor;
            __m512i words = _mm512_set1_epi32(-1);
#pragma GCC unroll 4
            for (unsigned part = 0; part < RegisterFilter::part_count; ++part)
                words &= _mm512_permutex2var_epi32(
                    _mm512_load_si512(parts[part].data()),
                    reinterpret_cast<__m512i>(hash >> RegisterFilter::word_shift(part)),
                    _mm512_load_si512(parts[part].data() + 16));
            const Lanes bit = (Lanes{} + 1) << (hash >> RegisterFilter::bit_shift & 31U);
            places |= std::uint64_t{_mm512_test_epi32_mask(words, reinterpret_cast<__m512i>(bit))}
                      << (16 * phase);
        }
        survivors[groups] = {at, places};
        groups += places != 0 ? 1U : 0U;
        count += static_cast<std::size_t>(std::popcount(places));
    }
    sieve.at = at;
    count = 0;
    for (auto [start, places] : std::span{survivors}.first(groups)) {
        for (; places != 0; places &= places - 1) {
            const auto lane = static_cast<std::size_t>(std::countr_zero(places));
            const std::size_t place = start + (lane % 16 * 4) + (lane / 16);
            if (place + sizeof(Word) > bytes.size()) continue;
            sieve.hits[count] = place;
            count += may_have(gram_at<Word>(bytes, place)) ? 1U : 0U;
        }
    }
    sieve.count = count;
}

#else

template <typename Word, std::size_t stride>
void GramIndex::sift_by_gathers(Bytes, Sieve&) const {}
template <typename Word, std::size_t stride>
void GramIndex::sift_by_registers(Bytes, Sieve&) const {}

#endif

template <typename Word, std::size_t stride>
void GramIndex::sift(Bytes bytes, Sieve& sieve) const {
    sieve.count = 0;
    if (in_registers_) return sift_by_registers<Word, stride>(bytes, sieve);
    if (uses_gathers_) sift_by_gathers<Word, stride>(bytes, sieve);
    std::size_t at = sieve.at, count = sieve.count;
    for (; at + sizeof(Word) <= bytes.size() && count + 8 <= sieve.hits.size(); at += stride) {
        sieve.hits[count] = at;
        count += may_have(gram_at<Word>(bytes, at)) ? 1U : 0U;
    }
    sieve.at = at;
    sieve.count = count;
}

template void GramIndex::sift<std::uint8_t, 1>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint16_t, 1>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint32_t, 1>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint32_t, 2>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint64_t, 4>(Bytes, Sieve&) const;

}  // namespace hornbill
