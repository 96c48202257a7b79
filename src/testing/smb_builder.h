// For tests: made-up SMB messages, each with its NetBIOS header. All are of session 9 and tree 5.
#pragma once

#include "app/smb/commands.h"
#include "testing/dcerpc_builder.h"

namespace hornbill::smb::wire {

using dcerpc::wire::le;
using dcerpc::wire::zeros;

inline std::string netbios(const std::string& message) {
    const std::string size = le<4>(message.size());
    return std::string{size.rbegin(), size.rend()} + message;
}

inline std::string utf16(std::string_view text) {
    std::string wide;
    for (const char c : text) wide += c + zeros(1);
    return wide;
}

inline std::string ntlm_authenticate(std::string_view domain, std::string_view user) {
    const auto field = [](std::size_t size, std::size_t offset) {
        return le<2>(size) + le<2>(size) + le<4>(offset);
    };
    const std::size_t user_at = 72 + (2 * domain.size());
    const std::size_t end = user_at + (2 * user.size());
    return "NTLMSSP" + zeros(1) + le<4>(3) + field(0, end) + field(0, end) +
           field(2 * domain.size(), 72) + field(2 * user.size(), user_at) + field(0, end) +
           field(0, end) + le<4>(0x02000000) + le<2>(10) + le<5>(19041) + le<1>(15) +
           utf16(domain) + utf16(user);
}

namespace two {

inline constexpr std::string_view handle = "0123456789abcdef";

// `fields` are those after StructureSize.
inline std::string message(Command2 command, std::uint64_t id, bool is_response,
                           std::uint32_t status, const std::string& fields) {
    return netbios("\xfeSMB" + le<4>(64) + le<4>(status) + le<4>(code_of(command)) +
                   le<8>(is_response ? 1 : 0) + le<8>(id) + zeros(4) + le<4>(5) + le<8>(9) +
                   zeros(18) + fields);
}
inline std::string ask(Command2 command, std::uint64_t id, const std::string& fields) {
    return message(command, id, false, 0, fields);
}
inline std::string reply(Command2 command, std::uint64_t id, const std::string& fields = "",
                         std::uint32_t status = 0) {
    return message(command, id, true, status, fields);
}

inline std::string compound(std::string earlier, const std::string& later) {
    earlier.erase(0, 4);
    earlier.replace(20, 4, le<4>(earlier.size()));
    return netbios(earlier + later.substr(4));
}

inline std::string negotiate() {
    return ask(Command2::negotiate, 0, le<2>(2) + zeros(32) + le<2>(0x202) + le<2>(0x311));
}
inline std::string negotiated(std::uint32_t largest_chunk) {
    return reply(Command2::negotiate, 0,
                 zeros(2) + le<4>(0x311) + std::string{handle} + zeros(8) + le<4>(largest_chunk) +
                     le<4>(largest_chunk));
}
inline std::string session_setup(const std::string& blob) {
    return ask(Command2::session_setup, 1,
               zeros(10) + le<2>(88) + le<2>(blob.size()) + zeros(8) + blob);
}
inline std::string connect(std::string_view path) {
    return ask(Command2::tree_connect, 2,
               zeros(2) + le<2>(72) + le<2>(2 * path.size()) + utf16(path));
}
inline std::string connected(bool is_pipe) {
    return reply(Command2::tree_connect, 2, le<2>(is_pipe ? 2 : 1) + zeros(12));
}
inline std::string create(std::string_view name) {
    return ask(Command2::create, 3,
               zeros(34) + le<8>(1) + le<2>(120) + le<2>(2 * name.size()) + zeros(8) + utf16(name));
}
// At 1,000 seconds past 1970, with 77 bytes.
inline std::string created() {
    return reply(Command2::create, 3,
                 zeros(6) + le<8>(116'444'746'000'000'000) + zeros(32) + le<8>(77) + zeros(8) +
                     std::string{handle} + zeros(8));
}
inline std::string set_info(unsigned information_class, const std::string& information) {
    return ask(Command2::set_info, 4,
               le<1>(1) + le<1>(information_class) + le<4>(information.size()) + le<8>(96) +
                   std::string{handle} + information);
}
inline std::string write(std::uint64_t offset, const std::string& data, std::size_t padding = 0) {
    return ask(Command2::write, 5,
               le<2>(112 + padding) + le<4>(data.size()) + le<8>(offset) + std::string{handle} +
                   zeros(16 + padding) + data);
}
inline std::string read(std::uint64_t id, std::uint64_t offset, std::size_t size = 1000) {
    return ask(Command2::read, id,
               zeros(2) + le<4>(size) + le<8>(offset) + std::string{handle} + zeros(17));
}
inline std::string was_read(std::uint64_t id, const std::string& data) {
    return reply(Command2::read, id, le<2>(80) + le<4>(data.size()) + zeros(8) + data);
}
inline std::string transceive(const std::string& data) {
    return ask(Command2::ioctl, 6,
               zeros(2) + le<4>(0x11c017) + std::string{handle} + le<4>(120) + le<4>(data.size()) +
                   zeros(24) + data);
}
inline std::string transceived(const std::string& data, std::uint32_t status = 0) {
    return reply(Command2::ioctl, 6,
                 zeros(2) + le<4>(0x11c017) + std::string{handle} + zeros(8) + le<4>(112) +
                     le<4>(data.size()) + zeros(8) + data,
                 status);
}
inline std::string close() { return ask(Command2::close, 7, zeros(6) + std::string{handle}); }

}  // namespace two

// With ASCII strings, and the file 0x4001.
namespace one {

inline std::string block(const std::string& words, const std::string& bytes) {
    return le<1>(words.size() / 2) + words + le<2>(bytes.size()) + bytes;
}
inline std::string message(Command1 command, bool is_response, const std::string& blocks) {
    return netbios("\xffSMB" + le<5>(code_of(command)) + le<1>(is_response ? 0x80 : 0) +
                   le<2>(0x4000) + zeros(12) + le<4>(5) + le<4>(9) + blocks);
}
inline std::string ask(Command1 command, const std::string& words, const std::string& bytes = "") {
    return message(command, false, block(words, bytes));
}
inline std::string reply(Command1 command, const std::string& words = "",
                         const std::string& bytes = "") {
    return message(command, true, block(words, bytes));
}
inline std::string text(const std::string& characters) { return characters + '\0'; }
inline std::string unchained() { return le<4>(0xff); }

inline std::string negotiate() {
    return ask(Command1::negotiate, "", text("\2LANMAN1.0") + text("\2NT LM 0.12"));
}
inline std::string negotiated(unsigned index) {
    return reply(Command1::negotiate, le<2>(index) + zeros(32));
}
inline std::string connect(const std::string& path) {
    return ask(Command1::tree_connect_andx, unchained() + zeros(2) + le<2>(1),
               zeros(1) + text(path) + text("?"));
}
inline std::string connected(const std::string& service) {
    return reply(Command1::tree_connect_andx, unchained() + zeros(2), text(service) + text(""));
}
inline std::string create(const std::string& name) {
    return ask(Command1::nt_create_andx, unchained() + zeros(31) + le<8>(2) + zeros(5), text(name));
}
inline std::string created() {
    return reply(Command1::nt_create_andx, unchained() + zeros(1) + le<2>(0x4001) + zeros(61));
}
inline std::string write_words(const std::string& chain, std::uint32_t offset, std::size_t size,
                               std::size_t start) {
    return chain + le<2>(0x4001) + le<4>(offset) + zeros(10) + le<2>(size) + le<2>(start);
}
inline std::string write(std::uint32_t offset, const std::string& data) {
    return ask(Command1::write_andx, write_words(unchained(), offset, data.size(), 60),
               '\0' + data);
}
inline std::string read(std::uint32_t offset) {
    return ask(Command1::read_andx, unchained() + le<2>(0x4001) + le<4>(offset) + zeros(10));
}
inline std::string was_read(const std::string& data) {
    return reply(Command1::read_andx,
                 unchained() + zeros(6) + le<2>(data.size()) + le<2>(60) + zeros(10), '\0' + data);
}
// With two words of setup.
inline std::string transact(Command1 command, std::uint32_t setup, const std::string& parameters,
                            const std::string& data) {
    return ask(command,
               zeros(18) + le<2>(parameters.size()) + le<2>(67) + le<2>(data.size()) +
                   le<2>(67 + parameters.size()) + le<2>(2) + le<4>(setup),
               parameters + data);
}
inline std::string transacted(const std::string& data) {
    return reply(Command1::transaction, zeros(12) + le<2>(data.size()) + le<2>(55) + zeros(4),
                 data);
}
inline std::string close() { return ask(Command1::close, le<6>(0x4001)); }

}  // namespace one
}  // namespace hornbill::smb::wire
