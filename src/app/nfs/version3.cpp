// RFC 1813, section 3.3.
#include "app/nfs/versions.h"

namespace hornbill::nfs {
namespace {

// Those of which more is read than the status.
enum class Procedure : std::uint32_t {
    getattr = getattr_procedure,
    lookup = 3,
    access = 4,
    read = read_procedure,
    write = version3_write,
    create = 8,
    mkdir = 9,
    remove = 12,
    rmdir = 13,
    rename = 14,
    readdirplus = 17,
    commit = version3_commit,
};

Bytes read_handle(Xdr& in) { return in.opaque(longest_handle); }
Bytes read_optional_handle(Xdr& in) { return in.flag() ? read_handle(in) : Bytes{}; }

void skip_optional_attributes(Xdr& in) {
    if (in.flag()) in.fixed(84);
}

void read_write(Session& session, Xdr& in, PendingCall& call, std::uint64_t to_come) {
    session.aim_at(call, read_handle(in));
    Chunk chunk{.operation = version3_write, .offset = in.hyper()};
    in.word();  // count
    chunk.is_last = in.word() == file_sync;
    session.read_content(in, call, chunk, to_come);
}

void read_commit(Session& session, Xdr& in, PendingCall& call) {
    call.handle.assign(read_handle(in));
    if (Transfer* transfer = in.failed() ? nullptr : session.end_writes(call)) {
        ++transfer->chunks;
        transfer->committed = true;
    }
}

void read_version3_call(Session& session, Xdr& in, PendingCall& call,
                        const Credentials& credentials, std::uint64_t to_come) {
    using enum Procedure;
    const Procedure procedure{call.procedure};
    switch (procedure) {
        case read:
            session.aim_at(call, read_handle(in));
            call.offset = in.hyper();
            if (!in.failed()) session.expect_content(call, credentials);
            return;
        case write: read_write(session, in, call, to_come); return;
        case commit: read_commit(session, in, call); return;
        case getattr:
        case access:
        case readdirplus: session.aim_at(call, read_handle(in)); break;
        case lookup:
            read_handle(in);  // The handle that is logged is the one found.
            call.name.assign(in.opaque(longest_name));
            break;
        case create:
        case mkdir:
        case remove:
        case rmdir:
        case rename:
            call.handle.assign(read_handle(in));
            call.name.assign(in.opaque(longest_name));
            break;
    }
    Exchange& exchange = session.open(call, call.procedure, credentials);
    if (procedure != rename) return;
    read_handle(in);
    exchange.new_name.assign(in.opaque(longest_name));
}

void read_directory(Session& session, Xdr& in) {
    skip_optional_attributes(in);
    in.hyper();  // cookieverf
    while (in.flag()) {
        in.hyper();  // fileid
        const Bytes name = in.opaque(longest_name);
        in.hyper();  // cookie
        skip_optional_attributes(in);
        session.remember_name(read_optional_handle(in), name);
    }
}

// Section 2.6, wcc_data.
void read_size_after_write(Session& session, Xdr in, const PendingCall& call) {
    if (in.flag()) in.fixed(24);
    if (!in.flag()) return;
    in.fixed(20);  // type, mode, nlink, uid, gid
    const std::uint64_t size = in.hyper();
    if (!in.failed()) session.note_size(call, size);
}

void read_version3_reply(Session& session, Xdr& in, const PendingCall& call, const Reply& reply,
                         std::uint64_t to_come) {
    using enum Procedure;
    const Procedure procedure{call.procedure};
    // The procedure NULL has no results.
    const std::uint32_t status = call.procedure == 0 ? 0 : in.word();
    Bytes handle;
    if (status != 0) {
        if (procedure == read) session.refuse_content(call, reply, status);
    } else if (procedure == lookup || procedure == create) {
        handle = procedure == lookup ? read_handle(in) : read_optional_handle(in);
        session.remember_name(handle, call.name.view());
    } else if (procedure == write) {
        read_size_after_write(session, in, call);
    } else if (procedure == readdirplus) {
        read_directory(session, in);
    } else if (procedure == read) {
        skip_optional_attributes(in);
        in.word();  // count
        const bool is_last = in.flag();
        session.read_content(in, call, {read_procedure, call.offset, is_last}, to_come);
    }
    session.answer(call, reply, status, handle);
}

}  // namespace

constinit const Version version3{read_version3_call, read_version3_reply};

}  // namespace hornbill::nfs
