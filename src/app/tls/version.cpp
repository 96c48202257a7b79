#include "app/tls/version.h"

#include <algorithm>
#include <array>

#include "base/encoding.h"

namespace hornbill::tls {
namespace {

constexpr bool is_late_draft(Version version) {
    return version >= Version::draft_16 && version <= Version::draft_28;
}

// Facebook deployed some drafts under numbers of its own.
constexpr bool is_facebook_draft(Version version) {
    constexpr std::array<unsigned, 5> numbers{0xfb14, 0xfb15, 0xfb16, 0xfb17, 0xfb1a};
    return std::ranges::find(numbers, static_cast<unsigned>(version)) != numbers.end();
}

constexpr std::string_view fixed_name(Version version) {
    switch (version) {
        case Version::unknown: return "UNDETERMINED";
        case Version::ssl_2: return "SSLv2";
        case Version::ssl_3: return "SSLv3";
        case Version::tls_1_0: return "TLSv1";
        case Version::tls_1_1: return "TLS 1.1";
        case Version::tls_1_2: return "TLS 1.2";
        case Version::tls_1_3: return "TLS 1.3";
        case Version::early_draft: return "TLS 1.3 draft-<16";
        default: return {};
    }
}

}  // namespace

bool is_valid(Version version) {
    return (version >= Version::ssl_3 && version <= Version::tls_1_3) ||
           version == Version::early_draft || is_late_draft(version) || is_facebook_draft(version);
}

void append_version(ByteBuffer& out, Version version) {
    const auto number = static_cast<unsigned>(version);
    if (const std::string_view name = fixed_name(version); !name.empty()) {
        out.append(name);
    } else if (is_valid(version)) {
        out.append("TLS 1.3 draft-");
        append_decimal(out, number & 0xffU);
        if (is_facebook_draft(version)) out.append("-fb");
    } else {
        append_decimal(out, number);
    }
}

}  // namespace hornbill::tls
