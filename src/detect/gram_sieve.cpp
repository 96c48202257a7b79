// Sifting a buffer through the filter, with vector instructions where the processor has them.
#include <bit>

#include "detect/gram_index.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace hornbill {

#ifdef __x86_64__

bool GramIndex::can_use_vectors() { return __builtin_cpu_supports("avx2") != 0; }

// Eight places at a time, which do just what `may_have` does for one.
template <typename Word, std::size_t stride>
[[gnu::target("avx2")]] void GramIndex::sift_by_vectors(Bytes bytes, Sieve& sieve) const {
    using Lanes = std::uint32_t __attribute__((vector_size(32)));
    constexpr std::size_t reach = sizeof(Word) == 8 ? sizeof(Lanes) + 4 : (4 * stride) + 16;
    // For each byte of each lane, where it lies in its half's 16 bytes; -1 makes it zero.
    static constexpr auto sources = [] {
        std::array<char, sizeof(Lanes)> all{};
        for (std::size_t byte = 0; byte < all.size(); ++byte)
            all[byte] = byte % 4 < sizeof(Word)
                            ? static_cast<char>((byte / 4 % 4 * stride) + (byte % 4))
                            : char{-1};
        return all;
    }();
    const __m256i spread = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(sources.data()));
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

#else

bool GramIndex::can_use_vectors() { return false; }

template <typename Word, std::size_t stride>
void GramIndex::sift_by_vectors(Bytes, Sieve&) const {}

#endif

template <typename Word, std::size_t stride>
void GramIndex::sift(Bytes bytes, Sieve& sieve) const {
    sieve.count = 0;
    if (uses_vectors_) sift_by_vectors<Word, stride>(bytes, sieve);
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
