// The mnemonics of record types and response codes that rules, settings and logs use.
#pragma once

#include <array>
#include <string_view>

#include "app/dns/message.h"
#include "protocol/comparison.h"

namespace hornbill::dns {

// Part of IANA's registry. Logs give other types as numbers, and their readers rely on that.
inline constexpr auto type_names = std::to_array<NamedValue>({
    {"A", 1},      {"NS", 2},        {"MD", 3},          {"MF", 4},     {"CNAME", 5},
    {"SOA", 6},    {"MB", 7},        {"MG", 8},          {"MR", 9},     {"NULL", 10},
    {"WKS", 11},   {"PTR", 12},      {"HINFO", 13},      {"MINFO", 14}, {"MX", 15},
    {"TXT", 16},   {"RP", 17},       {"AFSDB", 18},      {"X25", 19},   {"ISDN", 20},
    {"RT", 21},    {"NSAP", 22},     {"NSAPPTR", 23},    {"SIG", 24},   {"KEY", 25},
    {"PX", 26},    {"GPOS", 27},     {"AAAA", 28},       {"LOC", 29},   {"NXT", 30},
    {"SRV", 33},   {"ATMA", 34},     {"NAPTR", 35},      {"KX", 36},    {"CERT", 37},
    {"A6", 38},    {"DNAME", 39},    {"OPT", 41},        {"APL", 42},   {"DS", 43},
    {"SSHFP", 44}, {"IPSECKEY", 45}, {"RRSIG", 46},      {"NSEC", 47},  {"DNSKEY", 48},
    {"DHCID", 49}, {"NSEC3", 50},    {"NSEC3PARAM", 51}, {"TLSA", 52},  {"HIP", 55},
    {"CDS", 59},   {"CDNSKEY", 60},  {"HTTPS", 65},      {"SPF", 99},   {"TKEY", 249},
    {"TSIG", 250}, {"MAILA", 254},   {"ANY", 255},       {"URI", 256},
});

inline constexpr auto rcode_names = std::to_array<NamedValue>({
    {"NOERROR", 0},
    {"FORMERR", 1},
    {"SERVFAIL", 2},
    {"NXDOMAIN", 3},
    {"NOTIMP", 4},
    {"REFUSED", 5},
    {"YXDOMAIN", 6},
    {"YXRRSET", 7},
    {"NXRRSET", 8},
    {"NOTAUTH", 9},
    {"NOTZONE", 10},
    {"BADVERS", 16},
    {"BADKEY", 17},
    {"BADTIME", 18},
    {"BADMODE", 19},
    {"BADNAME", 20},
    {"BADALG", 21},
    {"BADTRUNC", 22},
});

// A table in order of value, as an array to be indexed by value.
template <const auto& table>
inline constexpr auto names_by_value = [] {
    std::array<std::string_view, table.back().value + 1> names{};
    for (const NamedValue& row : table) names[row.value] = row.name;
    return names;
}();

// Empty for a value without a name.
template <const auto& table>
constexpr std::string_view mnemonic(std::size_t value) {
    return value < names_by_value<table>.size() ? names_by_value<table>[value] : "";
}

constexpr std::string_view mnemonic(Type type) {
    return mnemonic<type_names>(static_cast<std::size_t>(type));
}

}  // namespace hornbill::dns
