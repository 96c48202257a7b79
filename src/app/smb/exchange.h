// SMB's transaction, and the details of each kind.
#pragma once

#include <variant>

#include "app/common/chunked_file.h"
#include "app/common/message.h"
#include "app/dcerpc/call.h"
#include "app/smb/wire.h"
#include "base/time.h"

namespace hornbill::smb {

// What the two ends have negotiated.
struct Agreement {
    std::uint16_t dialect = 0;               // of SMB 2 or 3
    std::optional<ByteBuffer> dialect_name;  // of SMB 1
    PerDirection<std::uint32_t> largest_chunk;
};

struct Generic {};

struct Negotiation {
    ByteBuffer offers;  // as on the wire
    std::optional<Handle> client_guid{};
    Handle server_guid{};
};

struct NtlmUser {
    struct Version {
        std::uint8_t major, minor;
        std::uint16_t build;
        std::uint8_t revision;
    };

    ByteBuffer domain, user, host;
    std::optional<Version> version;
    bool has_unusual_order;
};

struct SessionSetup {
    struct Software {
        ByteBuffer system, lan_manager;
    };

    std::optional<NtlmUser> ntlm{};
    ByteBuffer kerberos_token{};
    PerDirection<std::optional<Software>> software{};  // of each sender, in SMB 1
};

struct TreeConnect {
    ByteBuffer share;
    PerDirection<std::optional<ByteBuffer>> service{};  // SMB 1
    std::uint8_t share_type = 0;                        // SMB 2
    bool is_pipe = false;
};

struct Create {
    struct Times {
        static Times read(Cursor& in) {
            return {to_epoch_seconds(in.le64()), to_epoch_seconds(in.le64()),
                    to_epoch_seconds(in.le64()), to_epoch_seconds(in.le64())};
        }

        std::uint32_t created, accessed, modified, changed;
    };
    static constexpr std::uint32_t directory = 0x1;
    static constexpr std::uint32_t delete_on_close = 0x1000;

    ByteBuffer name;
    std::uint32_t disposition, options;
    Handle handle{};
    Times times{};
    std::uint64_t size = 0;
};

// All the reads, or all the writes, of one open file.
struct Transfer {
    Transfer(Memory& memory, File& file, const Handle& of)
        : content{memory, file}, share{memory}, handle{of} {}

    ChunkedFile content;
    ByteBuffer share;
    Handle handle;
    Time last_used;
};

struct Rename {
    ByteBuffer from, to;
    Handle handle{};
};

// Says whether a file is to be deleted when it is closed.
struct Disposition {
    ByteBuffer name;
    Handle handle;
    bool deletes;
};

struct Ioctl {
    std::uint32_t function;
};

struct PipeCall {
    dcerpc::Call call;
    Handle pipe;
    bool answered_by_read;  // it was sent by a write, whose own response says nothing of it
};

using Details = std::variant<Generic, Negotiation, SessionSetup, TreeConnect, Create, Transfer,
                             Rename, Disposition, Ioctl, PipeCall>;

// The names of these kinds, in `types` of the EVE entry.
inline constexpr auto kind_names = std::to_array<std::string_view>(
    {"generic", "negotiate", "session_setup", "tree_connect", "create", "file", "rename",
     "set_file_path_info", "ioctl", "dcerpc"});
static_assert(kind_names.size() == std::variant_size_v<Details>);

struct Exchange final : Transaction {
    Exchange(Memory& memory, const Agreement& of_connection, const Header& first_header)
        : Transaction{memory}, agreement{of_connection}, header{first_header} {}

    bool awaits(Direction direction) const { return progress[direction] < message_complete; }
    void complete(Direction direction) { advance(direction, message_complete); }
    void complete() {
        for (const Direction direction : both_directions) complete(direction);
    }

    template <typename Kind>
    Kind* as() {
        return std::get_if<Kind>(&details);
    }
    template <typename Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&details);
    }

    const Agreement& agreement;  // the parser's
    Header header;
    std::optional<Status> status;
    Details details;
};

inline const Exchange& as_exchange(const Transaction& transaction) {
    return static_cast<const Exchange&>(transaction);
}

}  // namespace hornbill::smb
