#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace hornbill {

// The vector instructions that searches may use. Each level gives the same results as `none`.
enum class Vectors : std::uint8_t { none, avx2, avx512 };

#ifdef __x86_64__

// Processors before VBMI lower their clock for AVX-512, and so are left at AVX2.
inline Vectors best_vectors() {
    if (__builtin_cpu_supports("avx512vbmi")) return Vectors::avx512;
    return __builtin_cpu_supports("avx2") ? Vectors::avx2 : Vectors::none;
}

// The mask of a load of 64 bytes, of which only `count` may be there.
[[gnu::target("bmi2")]] inline std::uint64_t first_lanes(std::size_t count) {
    return count >= 64 ? UINT64_MAX : _bzhi_u64(UINT64_MAX, count);
}

#else

inline Vectors best_vectors() { return Vectors::none; }

#endif

}  // namespace hornbill
