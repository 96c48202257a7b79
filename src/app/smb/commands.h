// The commands that the parser looks into. `names.h` knows the rest.
#pragma once

#include <cstdint>

namespace hornbill::smb {

// MS-CIFS, section 2.2.2.1.
enum class Command1 : std::uint8_t {
    close = 0x04,
    rename = 0x07,
    write = 0x0b,
    locking_andx = 0x24,
    transaction = 0x25,
    transaction_secondary = 0x26,
    write_and_close = 0x2c,
    open_andx = 0x2d,
    read_andx = 0x2e,
    write_andx = 0x2f,
    transaction2 = 0x32,
    transaction2_secondary = 0x33,
    tree_disconnect = 0x71,
    negotiate = 0x72,
    session_setup_andx = 0x73,
    logoff_andx = 0x74,
    tree_connect_andx = 0x75,
    nt_transact_secondary = 0xa1,
    nt_create_andx = 0xa2,
    nt_cancel = 0xa4,
    none = 0xff,
};

// MS-SMB2, section 2.2.1.2. Any other number may come too.
enum class Command2 : std::uint16_t {
    negotiate = 0,
    session_setup = 1,
    tree_connect = 3,
    tree_disconnect = 4,
    create = 5,
    close = 6,
    read = 8,
    write = 9,
    ioctl = 11,
    cancel = 12,
    query_info = 16,
    set_info = 17,
};

constexpr std::uint16_t code_of(Command1 command) { return static_cast<std::uint16_t>(command); }
constexpr std::uint16_t code_of(Command2 command) { return static_cast<std::uint16_t>(command); }

}  // namespace hornbill::smb
