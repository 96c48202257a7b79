#include "app/tls/suites.h"

#include <algorithm>
#include <array>

namespace hornbill::tls {
namespace {

using Mode = Suite::Mode;

// RFC 8446, appendix B.4, from 0x1301 on.
constexpr auto suites_of_tls13 = std::to_array<Suite>({
    {Mode::gcm, 16, &nettle_sha256},
    {Mode::gcm, 32, &nettle_sha384},
    {Mode::chacha, 32, &nettle_sha256},
    {Mode::ccm, 16, &nettle_sha256},
    {Mode::ccm_8, 16, &nettle_sha256},
});

struct SuiteFamily {
    Suite suite;
    std::array<std::uint16_t, 18> codes;  // from IANA's registry
};

constexpr auto families_of_tls12 = std::to_array<SuiteFamily>({
    {{Mode::gcm, 16, &nettle_sha256},
     {0x9c, 0x9e, 0xa0, 0xa2, 0xa4, 0xa6, 0xa8, 0xaa, 0xac, 0xc02b, 0xc02d, 0xc02f, 0xc031,
      0xd001}},
    {{Mode::gcm, 32, &nettle_sha384},
     {0x9d, 0x9f, 0xa1, 0xa3, 0xa5, 0xa7, 0xa9, 0xab, 0xad, 0xc02c, 0xc02e, 0xc030, 0xc032,
      0xd002}},
    {{Mode::chacha, 32, &nettle_sha256}, {0xcca8, 0xcca9, 0xccaa, 0xccab, 0xccac, 0xccad, 0xccae}},
    {{Mode::ccm, 16, &nettle_sha256}, {0xc09c, 0xc09e, 0xc0a4, 0xc0a6, 0xc0ac, 0xd005}},
    {{Mode::ccm, 32, &nettle_sha256}, {0xc09d, 0xc09f, 0xc0a5, 0xc0a7, 0xc0ad}},
    {{Mode::ccm_8, 16, &nettle_sha256}, {0xc0a0, 0xc0a2, 0xc0a8, 0xc0aa, 0xc0ae, 0xd003}},
    {{Mode::ccm_8, 32, &nettle_sha256}, {0xc0a1, 0xc0a3, 0xc0a9, 0xc0ab, 0xc0af}},
    {{Mode::cbc, 16, &nettle_sha256, &nettle_sha1},
     {0x2f, 0x30, 0x31, 0x32, 0x33, 0x34, 0x8c, 0x90, 0x94, 0xc004, 0xc009, 0xc00e, 0xc013, 0xc018,
      0xc01d, 0xc01e, 0xc01f, 0xc035}},
    {{Mode::cbc, 32, &nettle_sha256, &nettle_sha1},
     {0x35, 0x36, 0x37, 0x38, 0x39, 0x3a, 0x8d, 0x91, 0x95, 0xc005, 0xc00a, 0xc00f, 0xc014, 0xc019,
      0xc020, 0xc021, 0xc022, 0xc036}},
    {{Mode::cbc, 16, &nettle_sha256, &nettle_sha256},
     {0x3c, 0x3e, 0x3f, 0x40, 0x67, 0x6c, 0xae, 0xb2, 0xb6, 0xc023, 0xc025, 0xc027, 0xc029,
      0xc037}},
    {{Mode::cbc, 32, &nettle_sha256, &nettle_sha256}, {0x3d, 0x68, 0x69, 0x6a, 0x6b, 0x6d}},
    {{Mode::cbc, 32, &nettle_sha384, &nettle_sha384},
     {0xaf, 0xb3, 0xb7, 0xc024, 0xc026, 0xc028, 0xc02a, 0xc038}},
});

}  // namespace

const Suite* tls12_suite(std::uint16_t code) {
    for (const SuiteFamily& family : families_of_tls12)
        if (code != 0 && std::ranges::count(family.codes, code) > 0) return &family.suite;
    return nullptr;
}

const Suite* tls13_suite(std::uint16_t code) {
    const std::size_t index = code - std::size_t{0x1301};
    return index < suites_of_tls13.size() ? &suites_of_tls13[index] : nullptr;
}

std::span<const Suite> tls13_suites() { return suites_of_tls13; }

}  // namespace hornbill::tls
