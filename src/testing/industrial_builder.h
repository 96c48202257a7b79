// For tests: messages of Modbus, DNP3 and EtherNet/IP.
#pragma once

#include <algorithm>
#include <string>

#include "app/dnp3/link.h"
#include "testing/wire_builder.h"

namespace hornbill::industrial {

// Spaces are left out.
inline std::string hex(std::string digits) {
    std::erase(digits, ' ');
    return decode_hex(digits).value();
}

inline std::string little(std::uint64_t value, std::size_t size) {
    std::string bytes = wire::number(value, size);
    std::ranges::reverse(bytes);
    return bytes;
}

inline std::string modbus_message(const std::string& pdu, unsigned id = 1, unsigned unit = 10) {
    return wire::number(id, 2) + wire::zeros(2) +
           wire::counted(wire::number(unit, 1) + hex(pdu), 2);
}

inline constexpr std::uint8_t from_master = 0xc4, from_outstation = 0x44;

inline std::string dnp3_frame(std::uint8_t control, const std::string& data, unsigned source = 1) {
    const auto checked = [](const std::string& block) {
        return block + little(dnp3::crc_of(block), 2);
    };
    std::string frame = checked("\x05\x64" + little(data.size() + 5, 1) + little(control, 1) +
                                little(2, 2) + little(source, 2));
    for (std::size_t at = 0; at < data.size(); at += 16) frame += checked(data.substr(at, 16));
    return frame;
}

inline std::string dnp3_frames(std::uint8_t control, const std::string& fragment,
                               std::size_t piece = 249) {
    std::string frames;
    for (std::size_t at = 0; at < fragment.size(); at += piece) {
        const unsigned ends = (at == 0 ? 0x40U : 0U) | (at + piece >= fragment.size() ? 0x80U : 0U);
        frames +=
            dnp3_frame(control, little(ends | (at / piece % 64), 1) + fragment.substr(at, piece));
    }
    return frames;
}
inline std::string dnp3_request(const std::string& digits) {
    return dnp3_frames(from_master, hex("c0" + digits));
}
inline std::string dnp3_response(const std::string& objects, const std::string& iin = "0000") {
    return dnp3_frames(from_outstation, hex("c081" + iin + objects));
}

inline std::string enip_message(unsigned command, const std::string& data = "",
                                unsigned status = 0) {
    return little(command, 2) + little(data.size(), 2) + little(7, 4) + little(status, 4) +
           wire::zeros(12) + data;
}
inline std::string enip_item(unsigned type, const std::string& content) {
    return little(type, 2) + little(content.size(), 2) + content;
}
inline std::string enip_identity() {
    return enip_message(
        0x63, little(1, 2) + enip_item(0x0c, little(1, 2) + wire::zeros(16) +
                                                 hex("0300 0c00 3a00 0405 3000 78563412") +
                                                 wire::counted("Adapter", 1) + "\2"));
}
inline std::string enip_service() {
    return enip_message(4, little(1, 2) + enip_item(0x100, hex("0100 2001") + "Communications16"));
}
inline std::string unconnected_cip(const std::string& digits) {
    return enip_message(
        0x6f, wire::zeros(6) + little(2, 2) + enip_item(0, "") + enip_item(0xb2, hex(digits)));
}
inline std::string connected_cip(unsigned sequence, const std::string& digits) {
    return enip_message(0x70, wire::zeros(6) + little(2, 2) + enip_item(0xa1, "conn") +
                                  enip_item(0xb1, little(sequence, 2) + hex(digits)));
}

}  // namespace hornbill::industrial
