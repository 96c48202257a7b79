// The messages of ONC RPC (RFC 5531). All `Bytes` are views of what was read, which may be only the
// head of a message.
#pragma once

#include <optional>

#include "app/nfs/xdr.h"

namespace hornbill::nfs {

enum class MessageType : std::uint32_t { call, reply };
enum class Flavor : std::uint32_t { none = 0, system = 1, gss = 6 };
// What RPCSEC_GSS has done to the arguments and results (RFC 2203, section 5.3.2).
enum class Protection : std::uint8_t { none, integrity, privacy };

// Over TCP a mark precedes each fragment of a message (section 11).
struct RecordMark {
    static constexpr std::size_t size = 4;
    static RecordMark read(Xdr& in) {
        const std::uint32_t word = in.word();
        return {word > INT32_MAX, word & INT32_MAX};
    }

    bool is_last;
    std::uint32_t length;
};

struct Credentials {
    Flavor flavor = Flavor::none;
    Protection protection = Protection::none;
    // Of the flavor `system`.
    Bytes machine;
    std::uint32_t user = 0, group = 0;
    Bytes wire;  // all of them, with the flavor
};

struct Call {
    std::uint32_t xid = 0, program = 0, version = 0, procedure = 0;
    Credentials credentials;
    Bytes arguments;
};

struct Reply {
    std::uint32_t xid = 0;
    bool denied = false;
    bool succeeded = false;  // so that there are results
    Bytes results;
};

// These give none for a message of the other type too.
std::optional<Call> read_call(Xdr& in);
std::optional<Reply> read_reply(Xdr& in);

// Arguments or results without their envelope. None if they are encrypted.
std::optional<Bytes> unprotected(Bytes bytes, Protection protection);

}  // namespace hornbill::nfs
