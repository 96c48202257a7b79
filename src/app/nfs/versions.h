// The arguments and results of each version of NFS.
#pragma once

#include "app/nfs/session.h"

namespace hornbill::nfs {

// These leave any fault in `in`. `to_come` is how much of the message is not in it, which is none
// unless it has file content.
struct Version {
    void (*read_arguments)(Session& session, Xdr& in, PendingCall& call,
                           const Credentials& credentials, std::uint64_t to_come);
    void (*read_results)(Session& session, Xdr& in, const PendingCall& call, const Reply& reply,
                         std::uint64_t to_come);
};

extern const Version version2, version3, version4;

// The same in versions 2 and 3.
inline constexpr std::uint32_t getattr_procedure = 1;
inline constexpr std::uint32_t read_procedure = 6;

inline constexpr std::uint32_t version3_write = 7;
inline constexpr std::uint32_t version3_commit = 21;

// A write with this stability is taken for the last of its file.
inline constexpr std::uint32_t file_sync = 2;

}  // namespace hornbill::nfs
