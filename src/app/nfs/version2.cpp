// RFC 1094. As in Suricata, no names are read, and only reads give files.
#include "app/nfs/versions.h"

namespace hornbill::nfs {
namespace {

constexpr std::size_t handle_size = 32;

void read_version2_call(Session& session, Xdr& in, PendingCall& call,
                        const Credentials& credentials, std::uint64_t /*to_come*/) {
    if (call.procedure != read_procedure) {
        session.open(call, call.procedure, credentials);
        return;
    }
    call.handle.assign(in.fixed(handle_size));
    call.offset = in.word();
}

void read_version2_reply(Session& session, Xdr& in, const PendingCall& call, const Reply& reply,
                         std::uint64_t to_come) {
    const std::uint32_t status = Xdr{in.rest()}.word();
    if (call.procedure != read_procedure || status != 0) {
        session.answer(call, reply, status);
        return;
    }
    // The attributes (section 2.3.5) tell whether this is the end of the file.
    in.fixed(24);
    const std::uint32_t file_size = in.word();
    in.fixed(44);
    const bool is_last = call.offset + Xdr{in.rest()}.word() == file_size;
    session.read_content(in, call, {read_procedure, call.offset, is_last}, to_come);
}

}  // namespace

constinit const Version version2{read_version2_call, read_version2_reply};

}  // namespace hornbill::nfs
