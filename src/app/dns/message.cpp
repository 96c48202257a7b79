#include "app/dns/message.h"

#include <algorithm>

namespace hornbill::dns {
namespace {

constexpr std::uint8_t longest_label = 63;
// RFC 1035, section 4.1.4: the two high bits mark a pointer, and the rest is an offset.
constexpr std::uint8_t pointer_mark = 0xc0;
constexpr std::uint16_t pointer_offset_mask = 0x3fff;
constexpr std::size_t soa_numbers_size = 20;
constexpr std::size_t srv_numbers_size = 6;

}  // namespace

// Walks the sections. Without a message to fill it only checks them.
class Message::Reader {
public:
    Reader(Bytes wire, Message* message) : wire_{wire}, message_{message} {}

    bool read_section(const Header& header, Section section) {
        Record unkept;
        for (unsigned left = header.counts[static_cast<std::size_t>(section)]; left > 0; --left) {
            Record& record = message_ != nullptr ? message_->records_.emplace_back() : unkept;
            if (!read_owner(record.name)) return false;
            record.type = Type{in_.be16()};
            in_.skip(2);  // the class
            if (section != Section::questions) {
                record.ttl = in_.be32();
                if (!read_data(Cursor{in_.take(in_.be16())}, record)) return false;
            }
            if (in_.overrun()) return false;
        }
        return true;
    }

    Events events;

private:
    // The records of one owner stand together, so the last pointer is worth remembering.
    bool read_owner(Field& name) {
        Cursor ahead = in_;
        const std::uint16_t pointer = ahead.be16();
        if (pointer >> 8U < pointer_mark) return read_name(in_, name);
        if (pointer != last_pointer_ && !read_name(in_, last_owner_)) return false;
        last_pointer_ = pointer;
        name = last_owner_;
        in_ = ahead;
        return true;
    }

    bool read_data(Cursor data, Record& record) {
        bool sound = true;
        switch (record.type) {
            case Type::mx: data.skip(2); [[fallthrough]];  // the preference
            case Type::cname:
            case Type::ns:
            case Type::ptr: return read_name(data, record.target) && !data.overrun();
            case Type::soa:
                sound = read_name(data, record.target) && read_name(data, record.mailbox);
                record.data = keep(data.take(soa_numbers_size));
                return sound && !data.overrun();
            case Type::srv:
                record.data = keep(data.take(srv_numbers_size));
                return read_name(data, record.target) && !data.overrun();
            case Type::txt: sound = for_each_string(data.rest(), [](Bytes) {}); break;
            case Type::opt: sound = for_each_option(data.rest(), [](unsigned, Bytes) {}); break;
            case Type::sshfp: sound = data.remaining() >= 2; break;
            default: break;
        }
        record.data = keep(data.rest());
        return sound;
    }

    // Once a pointer has been followed, the name's end is known, so a fault there is an event.
    bool read_name(Cursor& in, Field& name) {
        name = {.offset = kept() + 1};
        Cursor at = in;
        bool jumped = false;
        for (std::size_t steps = 1; !at.empty(); ++steps) {
            const Bytes here = at.rest();
            const std::uint8_t length = octet(here.front());
            if (length == 0) {
                at.skip(1);
                break;
            }
            if (length <= longest_label) {
                const Bytes label = at.take(length + 1U);
                if (at.overrun()) return false;
                add_label(label, name);
            } else {
                const std::size_t offset = at.be16() & pointer_offset_mask;
                if (length < pointer_mark || at.overrun() || offset > wire_.size()) return false;
                const Bytes target = after(wire_, offset);
                if (target.data() == here.data() && target.size() == here.size()) {
                    if (jumped) events.raise("infinite_loop");
                    return jumped;
                }
                if (!jumped) in = at;
                jumped = true;
                at = Cursor{target};
            }
            if (steps > most_labels) {
                if (!jumped) return false;
                events.raise("too_many_labels");
                truncate(name);
            }
            if (name.truncated && jumped) break;
        }
        if (!jumped) in = at;
        return true;
    }

    // The label is copied with its length, which becomes a dot. A name starts after its first dot.
    void add_label(Bytes label, Field& name) {
        if (name.truncated) return;
        if (message_ != nullptr) {
            const std::span<char> room = message_->bytes_.room(label.size());
            std::ranges::copy(label, room.begin());
            room.front() = '.';
            message_->bytes_.commit(label.size());
        }
        const std::size_t size = name.size + label.size() - (name.size == 0 ? 1 : 0);
        name.size = static_cast<std::uint16_t>(std::min(size, longest_name));
        if (size > longest_name) truncate(name);
    }

    void truncate(Field& name) {
        name.truncated = true;
        events.raise("name_too_long");
    }

    Field keep(Bytes data) {
        const Field field{.offset = kept(), .size = static_cast<std::uint16_t>(data.size())};
        if (message_ != nullptr) message_->bytes_.append(data);
        return field;
    }

    std::uint32_t kept() const {
        return message_ != nullptr ? static_cast<std::uint32_t>(message_->bytes_.size()) : 0;
    }

    Bytes wire_;
    Cursor in_{after(wire_, Header::size)};
    Message* message_;
    std::uint16_t last_pointer_ = 0;
    Field last_owner_;
};

std::optional<Header> read_header(Bytes bytes, std::size_t message_size) {
    Cursor in{first(bytes, message_size)};
    const Header header{
        .id = in.be16(),
        .flags = in.be16(),
        .counts = {in.be16(), in.be16(), in.be16(), in.be16()},
    };
    const std::size_t records = header.records();
    if (in.overrun() || 2 * records > message_size) return std::nullopt;
    if (records == 0 && message_size > Header::size) return std::nullopt;
    if (!header.has(Flag::response) && header.counts[0] == 0) return std::nullopt;
    return header;
}

bool Message::read(const Header& header, Bytes wire, Events& events) {
    header_ = header;
    records_.reserve(header.records());
    bytes_.room(2 * wire.size());  // enough for most messages, with their names expanded

    Reader reader{wire, this};
    const auto read_section = [&](Section section) {
        if (!reader.read_section(header, section)) return false;
        std::ranges::fill(std::span{starts_}.subspan(static_cast<std::size_t>(section) + 1),
                          static_cast<std::uint16_t>(records_.size()));
        return true;
    };
    if (!read_section(Section::questions) || !read_section(Section::answers)) return false;
    if (!read_section(Section::authorities)) {
        events.raise("invalid_authorities");
    } else if (!read_section(Section::additionals)) {
        events.raise("invalid_additionals");
    }
    records_.resize(starts_.back());
    events.merge(reader.events);
    return true;
}

bool Message::is_readable(const Header& header, Bytes wire) {
    Reader reader{wire, nullptr};
    return reader.read_section(header, Section::questions) &&
           reader.read_section(header, Section::answers);
}

}  // namespace hornbill::dns
