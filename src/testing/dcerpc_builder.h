// For tests: made-up PDUs, in little-endian order.
#pragma once

#include <cstdint>
#include <string>

#include "app/dcerpc/pdu.h"

namespace hornbill::dcerpc::wire {

template <std::size_t size>
std::string le(std::uint64_t value) {
    std::string bytes;
    for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
    return bytes;
}
inline std::string zeros(std::size_t count) {
    std::string bytes(count, '\0');
    return bytes;
}

inline constexpr std::string_view uuid_text = "64636261-6665-6867-696a-6b6c6d6e6f70";
inline constexpr std::string_view uuid = "abcdefghijklmnop";

inline constexpr unsigned first_fragment = 1;
inline constexpr unsigned last_fragment = 2;
inline constexpr unsigned whole = first_fragment | last_fragment;

inline std::string pdu(Type type, std::uint32_t call_id, const std::string& body,
                       unsigned flags = whole) {
    return le<2>(5) + static_cast<char>(type) + le<1>(flags) + le<4>(0x10) +
           le<2>(Pdu::header_size + body.size()) + zeros(2) + le<4>(call_id) + body;
}

// Of version 3.1 of `uuid`.
inline std::string bind(std::uint16_t context = 0, unsigned flags = whole) {
    return pdu(Type::bind, 1,
               zeros(8) + le<4>(1) + le<2>(context) + le<2>(1) + std::string{uuid} + le<2>(3) +
                   le<2>(1) + zeros(20),
               flags);
}

inline std::string bind_ack(std::uint16_t result = 0) {
    return pdu(Type::bind_ack, 1,
               zeros(8) + le<2>(4) + "135" + zeros(3) + le<4>(1) + le<2>(result) + zeros(22));
}

inline std::string request(std::uint32_t call_id, std::uint16_t opnum, const std::string& stub,
                           unsigned flags = whole) {
    return pdu(Type::request, call_id, zeros(6) + le<2>(opnum) + stub, flags);
}

inline std::string response(std::uint32_t call_id, const std::string& stub,
                            unsigned flags = whole) {
    return pdu(Type::response, call_id, zeros(8) + stub, flags);
}

}  // namespace hornbill::dcerpc::wire
