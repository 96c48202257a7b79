// For tests: makes certificates, handshake messages and records.
#pragma once

#include <string>

#include "base/encoding.h"

namespace hornbill::tls {

inline std::string big_endian(std::uint64_t value, std::size_t size) {
    ByteBuffer bytes;
    append_big_endian(bytes, value, size);
    return std::string{bytes.view()};
}

// With a length of `size` bytes before it.
inline std::string sized(std::size_t size, const std::string& bytes) {
    return big_endian(bytes.size(), size) + bytes;
}

inline std::string code_list(std::initializer_list<unsigned> codes) {
    std::string bytes;
    for (const unsigned code : codes) bytes += big_endian(code, 2);
    return bytes;
}

inline std::string der(unsigned identifier, const std::string& content) {
    return big_endian(identifier, 1) +
           (content.size() < 128 ? sized(1, content) : "\x82" + sized(2, content));
}

// The type is 2.5.4.`arc`.
inline std::string name_attribute(unsigned arc, const std::string& value) {
    return der(0x30, der(6, "\x55\x04" + big_endian(arc, 1)) + value);
}

inline std::string common_name(const std::string& text) {
    return der(0x30, der(0x31, name_attribute(3, der(12, text))));
}

inline std::string alternative_names(const std::string& names) {
    return der(0xa3, der(0x30, der(0x30, der(6, "\x55\x1d\x11") + der(4, der(0x30, names)))));
}

struct TestCertificate {
    std::string version = der(0xa0, der(2, "\2"));
    std::string serial = der(2, "\x0a\xbc");
    std::string algorithm = der(0x30, der(6, "\x2b\x65\x70"));
    std::string issuer = common_name("Root");
    std::string not_before = der(23, "990228235958Z");
    std::string subject = common_name("a.test");
    std::string extensions = alternative_names(der(0x82, "a.test") + der(0x82, "b.test"));

    std::string encoded() const {
        const std::string validity = der(0x30, not_before + der(24, "20300101000000Z"));
        const std::string key = algorithm + der(3, big_endian(1, 2));
        return der(0x30, der(0x30, version + serial + algorithm + issuer + validity + subject +
                                       der(0x30, key) + extensions) +
                             key);
    }
};

inline std::string record(unsigned content, const std::string& body, unsigned version = 0x0303) {
    return big_endian(content, 1) + big_endian(version, 2) + sized(2, body);
}

inline std::string message(unsigned type, const std::string& body) {
    return big_endian(type, 1) + sized(3, body);
}

inline std::string extension(unsigned type, const std::string& data) {
    return big_endian(type, 2) + sized(2, data);
}

inline std::string sni(const std::string& name, unsigned type = 0) {
    return extension(0, sized(2, big_endian(type, 1) + sized(2, name)));
}

inline std::string client_hello(const std::string& extensions, const std::string& session = "") {
    return message(1, code_list({0x0303}) + "time" + std::string(28, 'c') + sized(1, session) +
                          sized(2, code_list({0x1a1a, 0xc02f, 0x1301})) + big_endian(0x0100, 2) +
                          sized(2, extensions));
}

inline std::string server_hello(const std::string& extensions = "",
                                const std::string& session = "") {
    return message(2, code_list({0x0303}) + std::string(32, 's') + sized(1, session) +
                          code_list({0xc02f}) + '\0' + sized(2, extensions));
}

inline std::string certificates(std::initializer_list<std::string> chain) {
    std::string list;
    for (const std::string& certificate : chain) list += sized(3, certificate);
    return message(11, sized(3, list));
}

}  // namespace hornbill::tls
