#include "app/nfs/rpc.h"

namespace hornbill::nfs {
namespace {

constexpr std::uint32_t rpc_version = 2;
// The RFC allows 400 bytes, but tokens that set up a GSS context are longer.
constexpr std::size_t longest_authenticator = 4096;
constexpr std::size_t longest_machine_name = 255;

// RFC 5531, appendix A.
void read_system_credentials(Xdr& in, Credentials& credentials) {
    in.word();  // stamp
    const Bytes from_name = after(in.rest(), 4);
    credentials.machine = in.opaque(longest_machine_name);
    // EVE's `uid` and `gid` are Suricata's, which reads them from the end of the name and not of
    // its padding. They are the true ones only if the name's length is a multiple of 4.
    Cursor numbers{after(from_name, credentials.machine.size())};
    credentials.user = numbers.be32();
    credentials.group = numbers.be32();
}

// RFC 2203, section 5. Only messages with data are protected.
Protection read_protection(Xdr& in) {
    in.word();  // version
    const bool has_data = in.word() == 0;
    in.word();  // seq_num
    const std::uint32_t service = in.word();
    if (has_data && service == 2) return Protection::integrity;
    return has_data && service == 3 ? Protection::privacy : Protection::none;
}

Credentials read_credentials(Xdr& in) {
    const Bytes start = in.rest();
    Credentials credentials{.flavor = Flavor{in.word()}};
    Xdr body{in.opaque(longest_authenticator)};
    if (credentials.flavor == Flavor::system) read_system_credentials(body, credentials);
    if (credentials.flavor == Flavor::gss) credentials.protection = read_protection(body);
    if (body.failed()) in.fail();
    credentials.wire = first(start, start.size() - in.rest().size());
    return credentials;
}

void skip_verifier(Xdr& in) {
    in.word();
    in.opaque(longest_authenticator);
}

}  // namespace

std::optional<Call> read_call(Xdr& in) {
    Call call{.xid = in.word()};
    if (MessageType{in.word()} != MessageType::call || in.word() != rpc_version)
        return std::nullopt;
    call.program = in.word();
    call.version = in.word();
    call.procedure = in.word();
    call.credentials = read_credentials(in);
    skip_verifier(in);
    call.arguments = in.rest();
    return in.failed() ? std::nullopt : std::optional{call};
}

std::optional<Reply> read_reply(Xdr& in) {
    Reply reply{.xid = in.word()};
    if (MessageType{in.word()} != MessageType::reply) return std::nullopt;
    reply.denied = in.flag();
    if (!reply.denied) {
        skip_verifier(in);
        reply.succeeded = in.word() == 0;
    }
    reply.results = in.rest();
    return in.failed() ? std::nullopt : std::optional{reply};
}

std::optional<Bytes> unprotected(Bytes bytes, Protection protection) {
    if (protection == Protection::none) return bytes;
    if (protection == Protection::privacy) return std::nullopt;
    Cursor in{bytes};
    const std::uint32_t size = in.be32();
    return after(first(in.rest(), size), 4);  // a sequence number comes first
}

}  // namespace hornbill::nfs
