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
template <typename Word>
[[gnu::target("avx2")]] void GramIndex::sift_by_vectors(Bytes bytes, Sieve& sieve) const {
    using Lanes = std::uint32_t __attribute__((vector_size(32)));
    constexpr std::size_t stride = stride_for(sizeof(Word));
    constexpr std::size_t reach = sizeof(Word) == 8 ? sizeof(Lanes) + 4 : 16;
    const __m256i overlap = _mm256_setr_epi8(0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6, 4, 5,
                                             6, 7, 5, 6, 7, 8, 6, 7, 8, 9, 7, 8, 9, 10);
    const auto* const words = reinterpret_cast<const int*>(filter_.data());
    std::size_t at = sieve.at, count = sieve.count;
    for (; at + reach <= bytes.size() && count + 8 <= sieve.hits.size(); at += 8 * stride) {
        Lanes low{}, high{};
        if constexpr (sizeof(Word) == 8) {
            std::memcpy(&low, bytes.data() + at, sizeof low);
            std::memcpy(&high, bytes.data() + at + 4, sizeof high);
            high |= case_bits<std::uint32_t>;
        } else {
            low = reinterpret_cast<Lanes>(_mm256_shuffle_epi8(
                _mm256_broadcastsi128_si256(load_word<__m128i>(bytes, at)), overlap));
        }
        const Lanes hash = (low | case_bits<std::uint32_t>)*low_factor + high * high_factor;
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

template <typename Word>
void GramIndex::sift_by_vectors(Bytes, Sieve&) const {}

#endif

template <typename Word>
void GramIndex::sift(Bytes bytes, Sieve& sieve) const {
    sieve.count = 0;
    if constexpr (sizeof(Word) >= 4)
        if (uses_vectors_) sift_by_vectors<Word>(bytes, sieve);
    std::size_t at = sieve.at, count = sieve.count;
    for (; at + sizeof(Word) <= bytes.size() && count + 8 <= sieve.hits.size();
         at += stride_for(sizeof(Word))) {
        sieve.hits[count] = at;
        count += may_have(gram_at<Word>(bytes, at)) ? 1U : 0U;
    }
    sieve.at = at;
    sieve.count = count;
}

template void GramIndex::sift<std::uint8_t>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint16_t>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint32_t>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint64_t>(Bytes, Sieve&) const;

}  // namespace hornbill
