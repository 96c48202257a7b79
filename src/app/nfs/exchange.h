#pragma once

#include <optional>

#include "app/common/chunked_file.h"
#include "app/common/message.h"
#include "app/nfs/rpc.h"
#include "base/time.h"

namespace hornbill::nfs {

inline constexpr auto event_names = std::to_array<std::string_view>(
    {"malformed_data", "non_existing_version", "unsupported_version", "too_many_transactions"});
using Event = Named<event_names>;

inline constexpr auto frame_names = std::to_array<std::string_view>({
    "rpc.pdu",
    "rpc.hdr",
    "rpc.data",
    "rpc.creds",
    "nfs.pdu",
    "nfs.status",
    "nfs4.pdu",
    "nfs4.hdr",
    "nfs4.ops",
    "nfs4.status",
});
using FrameType = Named<frame_names>;

// The reads or the writes of one file.
struct Transfer {
    Direction direction;
    std::optional<ChunkedFile> file{};  // from the first content on
    // As in Suricata, a chunk that opens the transaction is not counted, and a COMMIT is.
    std::uint32_t chunks = 0;
    std::optional<std::uint32_t> last_xid{};  // of the message that ended it
    // Of a synchronous write, after which a file that has to be whole may end or go on.
    std::optional<std::uint32_t> resting_xid{};
    bool committed = false;
    bool is_piece = false;  // its file lacks the start
};

// A call with its reply, or all the calls and replies of a transfer.
struct Exchange final : Transaction {
    explicit Exchange(Memory& memory)
        : Transaction{memory}, handle{memory}, name{memory}, new_name{memory}, machine{memory} {}

    bool is_open() const {
        return progress.to_server < message_complete || progress.to_client < message_complete;
    }

    std::uint32_t xid = 0, version = 0;
    std::uint32_t procedure = 0;  // in version 4, the main operation
    ByteBuffer handle, name;
    ByteBuffer new_name;  // of a RENAME

    Flavor flavor = Flavor::none;
    ByteBuffer machine;
    std::uint32_t user = 0, group = 0;

    bool denied = false;
    std::uint32_t status = 0;

    std::optional<Transfer> transfer;
    // After a gap, which may have taken its end, or at rest: when to stop waiting.
    std::optional<Time> deadline;
};

inline const Exchange& as_exchange(const Transaction& transaction) {
    return static_cast<const Exchange&>(transaction);
}

}  // namespace hornbill::nfs
