#include "app/smb/smb1_block.h"

namespace hornbill::smb::smb1 {
namespace {

bool has_flag2(Bytes message, unsigned flag) {
    return (Cursor{after(message, 10)}.le16() & flag) != 0;
}

bool is_andx(Command1 command) {
    using enum Command1;
    constexpr std::array commands{locking_andx,      open_andx,          read_andx,
                                  write_andx,        session_setup_andx, logoff_andx,
                                  tree_connect_andx, nt_create_andx};
    return std::ranges::find(commands, command) != commands.end();
}

}  // namespace

std::optional<Message> split_message(Bytes bytes) {
    constexpr unsigned reply = 0x80;
    constexpr unsigned nt_status = 0x4000;

    Cursor in{after(bytes, magic_size)};
    Header header{.version = 1, .command = in.u8()};
    header.status = {in.le32(), !has_flag2(bytes, nt_status)};
    header.direction = (in.u8() & reply) != 0 ? Direction::to_client : Direction::to_server;
    in.skip(14);  // Flags2, PIDHigh, SecurityFeatures, Reserved
    header.tree = in.le16();
    in.skip(2);  // PIDLow
    header.session = in.le16();
    header.message_id = in.le16();
    if (in.overrun()) return std::nullopt;
    return Message{header, bytes};
}

bool ends_in_data(Bytes start) {
    const std::optional<Message> message = split_message(start);
    if (!message) return false;
    const Command1 command = message->header.direction == Direction::to_server
                                 ? Command1::write_andx
                                 : Command1::read_andx;
    const Block block{start, command, header_size};
    return message->header.command == code_of(command) && block.is_whole &&
           Command1{Cursor{block.words}.u8()} == Command1::none;
}

bool is_unicode(Bytes message) { return has_flag2(message, 0x8000); }

Block::Block(Bytes message, Command1 its_command, std::size_t its_offset)
    : command{its_command}, offset{its_offset} {
    Cursor in{after(message, offset)};
    words = in.take(std::size_t{2} * in.u8());
    byte_count = in.le16();
    bytes_offset = message.size() - in.remaining();
    is_whole = !in.overrun();
}

std::optional<Block> Block::next(Bytes message) const {
    Cursor in{words};
    const Command1 next_command{in.u8()};
    in.skip(1);
    const std::size_t next_offset = in.le16();
    if (!is_andx(command) || next_command == Command1::none || next_offset <= offset ||
        next_offset >= message.size())
        return std::nullopt;
    return Block{message, next_command, next_offset};
}

StringReader::StringReader(Memory& memory, Bytes message, std::size_t offset)
    : memory_{memory},
      message_size_{message.size()},
      in_{after(message, offset)},
      unicode_{is_unicode(message)} {}

ByteBuffer StringReader::text() {
    if (!unicode_) return ascii();
    in_.skip((message_size_ - in_.remaining()) % 2);
    const Bytes start = in_.rest();
    std::size_t count = 0;
    // Some servers end the last string with a single zero.
    while (count < longest_name && (in_.rest() == Bytes{"\0", 1} ? in_.u8() : in_.le16()) != 0)
        ++count;
    return decode_name(memory_, first(start, failed() ? 0 : 2 * count));
}

ByteBuffer StringReader::ascii() {
    const Bytes longest = first(in_.rest(), longest_name);
    const Bytes text = in_.take(std::min(longest.find('\0'), longest.size()));
    in_.skip(1);
    return {memory_, failed() ? "" : text};
}

}  // namespace hornbill::smb::smb1
