// For tests: made-up calls and replies of NFS 3.
#pragma once

#include <initializer_list>
#include <string>

#include "base/encoding.h"

namespace hornbill::nfs::made {

inline std::string words(std::initializer_list<std::size_t> values) {
    ByteBuffer bytes;
    for (const std::size_t value : values) append_big_endian(bytes, value, 4);
    return std::string{bytes.view()};
}
inline std::string zeros(std::size_t count) { return std::string(count, '\0'); }
inline std::string opaque(const std::string& bytes) {
    return words({bytes.size()}) + bytes + zeros((4 - (bytes.size() % 4)) % 4);
}
inline std::string record(const std::string& message) {
    return words({0x80000000 + message.size()}) + message;
}

inline std::string system_credentials() {
    return words({1}) + opaque(words({0}) + opaque("host") + words({10, 20, 0}));
}
inline std::string call(unsigned xid, unsigned version, unsigned procedure,
                        const std::string& arguments,
                        const std::string& credentials = system_credentials()) {
    return words({xid, 0, 2, 100003, version, procedure}) + credentials + words({0, 0}) + arguments;
}
inline std::string reply(unsigned xid, const std::string& results) {
    return words({xid, 1, 0, 0, 0, 0}) + results;
}

inline std::string lookup(unsigned xid = 1) {
    return call(xid, 3, 3, opaque("dir") + opaque("a.txt"));
}
inline std::string found() { return reply(1, words({0}) + opaque("file") + words({0, 0})); }
inline std::string read(unsigned xid, unsigned offset) {
    return call(xid, 3, 6, opaque("file") + words({0, offset, 4096}));
}
inline std::string content(unsigned xid, const std::string& bytes, bool is_last) {
    return reply(xid, words({0, 0, bytes.size(), is_last ? 1U : 0U}) + opaque(bytes));
}
inline std::string write(unsigned xid, unsigned offset, const std::string& bytes,
                         unsigned stability = 0) {
    return call(xid, 3, 7,
                opaque("file") + words({0, offset, bytes.size(), stability}) + opaque(bytes));
}
inline std::string commit(unsigned xid) {
    return call(xid, 3, 21, opaque("file") + words({0, 0, 0}));
}

}  // namespace hornbill::nfs::made
