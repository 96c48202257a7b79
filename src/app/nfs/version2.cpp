// RFC 1094. Suricata's records have no names and no written files, so these are followed only if
// a rule reads the names or content of files, or files have to be whole.
#include "app/nfs/versions.h"

namespace hornbill::nfs {
namespace {

constexpr std::size_t handle_size = 32;

constexpr std::uint32_t version2_lookup = 4;
constexpr std::uint32_t version2_write = 8;
constexpr std::uint32_t version2_create = 9;

bool names_file(const Session& session, const PendingCall& call) {
    return session.options().rules_read_files &&
           (call.procedure == version2_lookup || call.procedure == version2_create);
}

void read_version2_call(Session& session, Xdr& in, PendingCall& call,
                        const Credentials& credentials, std::uint64_t /*to_come*/) {
    if (call.procedure == read_procedure) {
        session.aim_at(call, in.fixed(handle_size));
        call.offset = in.word();
    } else if (call.procedure == version2_write && session.options().rules_read_files) {
        session.aim_at(call, in.fixed(handle_size));
        in.word();  // beginoffset
        // Each is synchronous (section 2.2), which matters only to a file that can rest.
        const Chunk chunk{.operation = version2_write,
                          .offset = in.word(),
                          .is_last = session.options().files.needs.whole};
        in.word();  // totalcount
        session.read_content(in, call, chunk);
    } else {
        session.open(call, call.procedure, credentials);
        if (!names_file(session, call)) return;
        in.fixed(handle_size);  // the directory
        call.name.assign(in.opaque(longest_name));
    }
}

void read_version2_reply(Session& session, Xdr& in, const PendingCall& call, const Reply& reply,
                         std::uint64_t to_come) {
    const std::uint32_t status = Xdr{in.rest()}.word();
    if (status == 0 && names_file(session, call)) {
        in.word();
        session.remember_name(in.fixed(handle_size), call.name.view());
    }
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
