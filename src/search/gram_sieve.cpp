// Sifting a buffer through the filter, with vector instructions where the processor has them.
#include <algorithm>
#include <bit>
#include <utility>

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
    const auto foreign_bits = static_cast<std::uint32_t>(is_ascii_ ? high_bits : 0);
    const auto passing = [&](std::size_t at) __attribute__((target("avx2"))) -> std::uint64_t {
        Lanes low{}, high{};
        if constexpr (sizeof(Word) == 8) {
            static_assert(stride == 4);
            std::memcpy(&low, bytes.data() + at, sizeof low);
            std::memcpy(&high, bytes.data() + at + 4, sizeof high);
            // Compressed and encrypted bytes seldom have eight of ASCII in a row.
            const Lanes is_ascii = ((low | high) & foreign_bits) == 0;
            if (_mm256_movemask_ps(reinterpret_cast<__m256>(is_ascii)) == 0) return 0;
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
        return static_cast<std::uint64_t>(_mm256_movemask_ps(reinterpret_cast<__m256>(passes)));
    };
    while (sieve.at + reach <= bytes.size() && sieve.has_room()) {
        std::size_t at = sieve.at;
        std::uint64_t passed = 0;
        for (unsigned lane = 0; lane < 64 && at + reach <= bytes.size();
             lane += 8, at += 8 * stride)
            passed |= passing(at) << lane;
        sieve.add(std::exchange(sieve.at, at), passed, stride);
    }
}

namespace {

[[gnu::target("avx512vbmi")]] __m512i look_up(const RegisterFilter::Table& table, __m512i keys) {
    return _mm512_permutex2var_epi8(_mm512_load_si512(table.data()), keys,
                                    _mm512_load_si512(table.data() + 64));
}

// Which of 64 places have a gram that may have been added. `left` bytes may be read.
template <std::size_t width>
[[gnu::target("avx512vbmi,bmi2"), gnu::always_inline]] inline std::uint64_t ask(
    const RegisterFilter& filter, const char* start, std::size_t left) {
    using Lanes = std::uint8_t __attribute__((vector_size(64)));
    std::array<Lanes, RegisterFilter::part_count> scattered{};
#pragma GCC unroll 8
    for (std::size_t at = 0; at < width; ++at)
        scattered[at % scattered.size()] ^= reinterpret_cast<Lanes>(
            look_up(RegisterFilter::scatter[at],
                    _mm512_maskz_loadu_epi8(first_lanes(left - (width - 1)), start + at)));
    const Lanes all = scattered[0] ^ scattered[1] ^ scattered[2] ^ scattered[3];
    const Lanes bit = (all ^ scattered[0]) + (all ^ scattered[3]);
    __m512i bytes = _mm512_set1_epi32(-1);
#pragma GCC unroll 4
    for (std::size_t part = 0; part < scattered.size(); ++part)
        bytes &= look_up(filter.parts[part], reinterpret_cast<__m512i>(all ^ scattered[part]));
    const __m512i single_bits = _mm512_set1_epi64(static_cast<std::int64_t>(0x8040201008040201));
    return first_lanes(left - (width - 1)) &
           _mm512_test_epi8_mask(
               bytes,
               _mm512_permutex2var_epi8(single_bits, reinterpret_cast<__m512i>(bit), single_bits));
}

}  // namespace

// Sixty-four places at a time. The few that pass the small filter are then put to the large one,
// in a second loop so that the first has no branch to guess.
template <typename Word, std::size_t stride>
[[gnu::target("avx512vbmi,bmi2")]] void GramIndex::sift_by_registers(Bytes bytes,
                                                                     Sieve& sieve) const {
    constexpr std::size_t lanes = 64;
    constexpr std::uint64_t in_step = UINT64_MAX / ((1U << stride) - 1);
    std::array<std::uint64_t, 64> places;
    std::uint64_t with_any = 0;
    std::size_t groups = 0;
    const auto keep = [&](std::uint64_t passed) {
        places[groups] = passed & in_step;
        with_any |= std::uint64_t{(passed & in_step) != 0} << groups++;
    };
    const std::size_t start = sieve.at;
    constexpr std::size_t reach = lanes + sizeof(Word) - 1;
    std::size_t at = start;
    const RegisterFilter& filter = *in_registers_;
    for (; at + reach <= bytes.size() && groups < places.size(); at += lanes) {
        // A stream's bytes have often left the cache by the time that they are acknowledged.
        __builtin_prefetch(bytes.data() + std::min(at + (16 * lanes), bytes.size()));
        keep(ask<sizeof(Word)>(filter, bytes.data() + at, reach));
    }
    if (at + sizeof(Word) <= bytes.size() && groups < places.size())
        keep(ask<sizeof(Word)>(filter, bytes.data() + at, bytes.size() - at));
    sieve.at = start + (groups * lanes);
    for (; with_any != 0; with_any &= with_any - 1) {
        const auto group = static_cast<std::size_t>(std::countr_zero(with_any));
        at = start + (group * lanes);
        if (!sieve.has_room()) {
            sieve.at = at;
            return;
        }
        std::uint64_t passed = 0;
        for (std::uint64_t left = places[group]; left != 0; left &= left - 1) {
            const auto lane = static_cast<std::size_t>(std::countr_zero(left));
            passed |= std::uint64_t{may_have(gram_at<Word>(bytes, at + lane))} << lane;
        }
        sieve.add(at, passed);
    }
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
    while (sieve.at + sizeof(Word) <= bytes.size() && sieve.has_room()) {
        const std::size_t start = sieve.at;
        const std::size_t end = std::min<std::size_t>(64, bytes.size() - start - sizeof(Word) + 1);
        std::uint64_t passed = 0;
        std::size_t lane = 0;
        for (; lane < end; lane += stride)
            passed |= std::uint64_t{may_have(gram_at<Word>(bytes, start + lane))} << lane;
        sieve.add(start, passed);
        sieve.at = start + lane;
    }
}

template void GramIndex::sift<std::uint8_t, 1>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint16_t, 1>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint32_t, 1>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint32_t, 2>(Bytes, Sieve&) const;
template void GramIndex::sift<std::uint64_t, 4>(Bytes, Sieve&) const;

}  // namespace hornbill
