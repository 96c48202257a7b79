#include "app/smb/names.h"

#include <charconv>

#include "app/smb/nt_status.h"
#include "base/encoding.h"

namespace hornbill::smb {
namespace {

// Each table is in rising order, and its names lack their common prefix.

constexpr auto dialects = std::to_array<NamedValue>({
    {"2.02", 0x0202},
    {"2.10", 0x0210},
    {"2.22", 0x0222},
    {"2.24", 0x0224},
    {"2.??", 0x02ff},
    {"3.00", 0x0300},
    {"3.02", 0x0302},
    {"3.10", 0x0310},
    {"3.11", 0x0311},
});

constexpr auto smb1_commands = std::to_array<NamedValue>({
    {"CREATE_DIRECTORY", 0x00},
    {"DELETE_DIRECTORY", 0x01},
    {"OPEN", 0x02},
    {"CREATE", 0x03},
    {"CLOSE", 0x04},
    {"FLUSH", 0x05},
    {"DELETE", 0x06},
    {"RENAME", 0x07},
    {"QUERY_INFORMATION", 0x08},
    {"SET_INFORMATION", 0x09},
    {"READ", 0x0a},
    {"WRITE", 0x0b},
    {"LOCK_BYTE_RANGE", 0x0c},
    {"UNLOCK_BYTE_RANGE", 0x0d},
    {"CREATE_TEMPORARY", 0x0e},
    {"CREATE_NEW", 0x0f},
    {"CHECK_DIRECTORY", 0x10},
    {"PROCESS_EXIT", 0x11},
    {"SEEK", 0x12},
    {"LOCK_AND_READ", 0x13},
    {"WRITE_AND_UNLOCK", 0x14},
    {"LOCKING_ANDX", 0x24},
    {"TRANS", 0x25},
    {"ECHO", 0x2b},
    {"WRITE_AND_CLOSE", 0x2c},
    {"OPEN_ANDX", 0x2d},
    {"READ_ANDX", 0x2e},
    {"WRITE_ANDX", 0x2f},
    {"TRANS2", 0x32},
    {"TRANS2_SECONDARY", 0x33},
    {"FIND_CLOSE2", 0x34},
    {"TREE_DISCONNECT", 0x71},
    {"NEGOTIATE_PROTOCOL", 0x72},
    {"SESSION_SETUP_ANDX", 0x73},
    {"LOGOFF_ANDX", 0x74},
    {"TREE_CONNECT_ANDX", 0x75},
    {"QUERY_INFO_DISK", 0x80},
    {"NT_TRANS", 0xa0},
    {"NT_TRANS_SECONDARY", 0xa1},
    {"NT_CREATE_ANDX", 0xa2},
    {"NT_CANCEL", 0xa4},
});

constexpr auto smb2_commands = std::to_array<NamedValue>({
    {"NEGOTIATE_PROTOCOL", 0x00},
    {"SESSION_SETUP", 0x01},
    {"SESSION_LOGOFF", 0x02},
    {"TREE_CONNECT", 0x03},
    {"TREE_DISCONNECT", 0x04},
    {"CREATE", 0x05},
    {"CLOSE", 0x06},
    {"FLUSH", 0x07},
    {"READ", 0x08},
    {"WRITE", 0x09},
    {"LOCK", 0x0a},
    {"IOCTL", 0x0b},
    {"CANCEL", 0x0c},
    {"KEEPALIVE", 0x0d},
    {"FIND", 0x0e},
    {"CHANGE_NOTIFY", 0x0f},
    {"GET_INFO", 0x10},
    {"SET_INFO", 0x11},
    {"OPLOCK_BREAK", 0x12},
});

// MS-FSCC, section 2.3, and MS-SMB2, section 2.2.31.
constexpr auto functions = std::to_array<NamedValue>({
    {"DFS_GET_REFERRALS", 0x060194},
    {"DFS_GET_REFERRALS_EX", 0x0601b0},
    {"REQUEST_OPLOCK_LEVEL_1", 0x090000},
    {"REQUEST_OPLOCK_LEVEL_2", 0x090004},
    {"REQUEST_BATCH_OPLOCK", 0x090008},
    {"OPLOCK_BREAK_ACKNOWLEDGE", 0x09000c},
    {"LOCK_VOLUME", 0x090018},
    {"UNLOCK_VOLUME", 0x09001c},
    {"DISMOUNT_VOLUME", 0x090020},
    {"IS_VOLUME_MOUNTED", 0x090028},
    {"IS_PATHNAME_VALID", 0x09002c},
    {"GET_COMPRESSION", 0x09003c},
    {"QUERY_FAT_BPB", 0x090058},
    {"REQUEST_FILTER_OPLOCK", 0x09005c},
    {"FILESYSTEM_GET_STATISTICS", 0x090060},
    {"GET_NTFS_VOLUME_DATA", 0x090064},
    {"GET_NTFS_FILE_RECORD", 0x090068},
    {"GET_VOLUME_BITMAP", 0x09006f},
    {"GET_RETRIEVAL_POINTERS", 0x090073},
    {"MOVE_FILE", 0x090074},
    {"IS_VOLUME_DIRTY", 0x090078},
    {"FIND_FILES_BY_SID", 0x09008f},
    {"GET_OBJECT_ID", 0x09009c},
    {"SET_REPARSE_POINT", 0x0900a4},
    {"GET_REPARSE_POINT", 0x0900a8},
    {"CREATE_OR_GET_OBJECT_ID", 0x0900c0},
    {"SET_SPARSE", 0x0900c4},
    {"SET_ENCRYPTION", 0x0900d4},
    {"ENCRYPTION_FSCTL_IO", 0x0900db},
    {"WRITE_RAW_ENCRYPTED", 0x0900df},
    {"READ_RAW_ENCRYPTED", 0x0900e3},
    {"CSV_TUNNEL_REQUEST", 0x090244},
    {"GET_INTEGRITY_INFORMATION", 0x09027c},
    {"QUERY_FILE_REGIONS", 0x090284},
    {"CSV_SYNC_TUNNEL_REQUEST", 0x0902c8},
    {"QUERY_SHARED_VIRTUAL_DISK_SUPPORT", 0x090300},
    {"SVHDX_SYNC_TUNNEL_REQUEST", 0x090304},
    {"SVHDX_SET_INITIATOR_INFORMATION", 0x090308},
    {"SET_EXTERNAL_BACKING", 0x09030c},
    {"GET_EXTERNAL_BACKING", 0x090310},
    {"DELETE_EXTERNAL_BACKING", 0x090314},
    {"STORAGE_QOS_CONTROL", 0x090350},
    {"SVHDX_ASYNC_TUNNEL_REQUEST", 0x090364},
    {"ENUM_USN_DATA", 0x0940b3},
    {"READ_USN_JOURNAL", 0x0940bb},
    {"QUERY_ALLOCATED_RANGES", 0x0940cf},
    {"CREATE_USN_JOURNAL", 0x0940e7},
    {"READ_FILE_USN_DATA", 0x0940eb},
    {"WRITE_USN_CLOSE_RECORD", 0x0940ef},
    {"OFFLOAD_READ", 0x094264},
    {"SET_OBJECT_ID", 0x098098},
    {"DELETE_OBJECT_ID", 0x0980a0},
    {"SET_REPARSE_POINT", 0x0980a4},
    {"DELETE_REPARSE_POINT", 0x0980ac},
    {"SET_OBJECT_ID_EXTENDED", 0x0980bc},
    {"SET_ZERO_DATA", 0x0980c8},
    {"FILE_LEVEL_TRIM", 0x098208},
    {"OFFLOAD_WRITE", 0x098268},
    {"SET_COMPRESSION", 0x09c040},
    {"SET_INTEGRITY_INFORMATION", 0x09c280},
    {"PIPE_WAIT", 0x110018},
    {"PIPE_PEEK", 0x11400c},
    {"PIPE_TRANSCEIVE", 0x11c017},
    {"SRV_REQUEST_RESUME_KEY", 0x140078},
    {"LMR_REQUEST_RESILIENCY", 0x1401d4},
    {"QUERY_NETWORK_INTERFACE_INFO", 0x1401fc},
    {"VALIDATE_NEGOTIATE_INFO_224", 0x140200},
    {"VALIDATE_NEGOTIATE_INFO", 0x140204},
    {"SRV_ENUMERATE_SNAPSHOTS", 0x144064},
    {"SRV_COPYCHUNK", 0x1440f2},
    {"SRV_READ_HASH", 0x1441bb},
    {"SRV_COPYCHUNK_WRITE", 0x1480f2},
});

constexpr auto dos_errors = std::to_array<NamedValue>({
    {"SUCCESS", 0},
    {"BAD_FUNC", 1},
    {"BAD_FILE", 2},
    {"BAD_PATH", 3},
    {"TOO_MANY_OPEN_FILES", 4},
    {"ACCESS_DENIED", 5},
});

constexpr auto server_errors = std::to_array<NamedValue>({
    {"ERROR", 1},
    {"BADPW", 2},
    {"BADTYPE", 3},
    {"ACCESS", 4},
    {"BADUID", 91},
});

void append_name(ByteBuffer& out, Bytes prefix, std::span<const NamedValue> names,
                 std::uint32_t value) {
    const auto found = std::ranges::lower_bound(names, value, {}, &NamedValue::value);
    if (found == names.end() || found->value != value) {
        append_decimal(out, value);
        return;
    }
    out.append(prefix);
    out.append(found->name);
}

void append_digits(ByteBuffer& out, std::uint32_t value, std::size_t fewest) {
    std::array<char, 8> digits{};
    const Bytes text{digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr};
    for (std::size_t count = text.size(); count < fewest; ++count) out.append('0');
    out.append(text);
}

}  // namespace

void append_dialect(ByteBuffer& out, std::uint16_t dialect) {
    append_name(out, "", dialects, dialect);
}

void append_command(ByteBuffer& out, std::uint8_t version, std::uint16_t command) {
    if (version == 1) {
        append_name(out, "SMB1_COMMAND_", smb1_commands, command);
    } else {
        append_name(out, "SMB2_COMMAND_", smb2_commands, command);
    }
}

void append_function(ByteBuffer& out, std::uint32_t ioctl_function) {
    append_name(out, "FSCTL_", functions, ioctl_function);
}

void append_status(ByteBuffer& out, Status status) {
    // MS-CIFS, section 2.2.2.4.
    const std::uint32_t error_class = status.code & 0xffU;
    const std::uint32_t error = status.code >> 16U;
    if (!status.is_dos_error) {
        append_name(out, "STATUS_", nt_status_names, status.code);
    } else if (error_class == 1) {
        append_name(out, "DOS_", dos_errors, error);
    } else if (error_class == 2) {
        append_name(out, "SRV_", server_errors, error);
    } else {
        out.append("UNKNOWN_");
        append_digits(out, error_class, 2);
        out.append('_');
        append_digits(out, error, 4);
    }
}

void append_status_code(ByteBuffer& out, Status status) {
    out.append("0x");
    append_digits(out, status.is_dos_error ? status.code >> 16U : status.code,
                  status.is_dos_error ? 4 : 1);
}

std::string_view name_of_disposition(std::uint32_t disposition) {
    constexpr auto names =
        std::to_array<std::string_view>({"FILE_SUPERSEDE", "FILE_OPEN", "FILE_CREATE",
                                         "FILE_OPEN_IF", "FILE_OVERWRITE", "FILE_OVERWRITE_IF"});
    return disposition < names.size() ? names[disposition] : "UNKNOWN";
}

std::string_view name_of_share_type(std::uint8_t type) {
    constexpr auto names = std::to_array<std::string_view>({"UNKNOWN", "FILE", "PIPE", "PRINT"});
    return names[type < names.size() ? type : 0];
}

}  // namespace hornbill::smb
