// The structure of an SMB 1 message (MS-CIFS, section 2.2.3).
#pragma once

#include <optional>

#include "app/smb/commands.h"
#include "app/smb/wire.h"

namespace hornbill::smb::smb1 {

inline constexpr std::size_t header_size = 32;

// None if its header is cut short.
std::optional<Message> split_message(Bytes bytes);
// Whether it is a read's response or a write's request, and nothing is chained to it.
bool ends_in_data(Bytes start);

bool is_unicode(Bytes message);

// One command of a message: a count of parameter words, the words, a count of bytes, the bytes.
struct Block {
    Block(Bytes message, Command1 its_command, std::size_t its_offset);

    // The one that an AndX command chains to this.
    std::optional<Block> next(Bytes message) const;

    Command1 command;
    std::size_t offset;
    Bytes words;
    std::size_t bytes_offset;
    std::uint16_t byte_count;
    bool is_whole;  // up to its bytes
};

// Reads strings that end in a zero, in the encoding that the message's header names.
class StringReader {
public:
    StringReader(Memory& memory, Bytes message, std::size_t offset);

    void skip(std::size_t count) { in_.skip(count); }
    // These give nothing for a string without its end, and set `failed`.
    ByteBuffer text();
    ByteBuffer ascii();

    bool failed() const { return in_.overrun(); }

private:
    Memory& memory_;
    std::size_t message_size_;
    Cursor in_;
    bool unicode_;
};

}  // namespace hornbill::smb::smb1
