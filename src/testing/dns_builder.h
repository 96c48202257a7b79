// For tests: makes DNS messages.
#pragma once

#include <string>

#include "app/dns/message.h"
#include "base/encoding.h"
#include "base/text.h"

namespace hornbill::dns {

inline std::string wire_number(std::uint64_t value, std::size_t size) {
    ByteBuffer bytes;
    append_big_endian(bytes, value, size);
    return std::string{bytes.view()};
}

inline std::string wire_string(std::string_view text) {
    return wire_number(text.size(), 1) + std::string{text};
}

inline std::string wire_pointer(unsigned offset) { return wire_number(0xc000U | offset, 2); }

inline std::string wire_name(std::string_view dotted) {
    std::string wire;
    for (const std::string_view label : split(dotted, '.')) wire += wire_string(label);
    return wire + '\0';
}

// Records must be added in the order of their sections.
class MessageBuilder {
public:
    explicit MessageBuilder(std::uint16_t flags) : header_{.id = 7, .flags = flags} {}

    MessageBuilder& ask(const std::string& name, Type type = Type::a) {
        return add_owner(Section::questions, name, type);
    }
    MessageBuilder& add(Section section, const std::string& name, Type type,
                        const std::string& data) {
        add_owner(section, name, type);
        body_ += wire_number(60, 4) + wire_number(data.size(), 2) + data;
        return *this;
    }
    // An answer for the name of the first question.
    MessageBuilder& answer(Type type, const std::string& data) {
        return add(Section::answers, wire_pointer(Header::size), type, data);
    }

    std::string datagram() const {
        std::string wire = wire_number(header_.id, 2) + wire_number(header_.flags, 2);
        for (const std::uint16_t count : header_.counts) wire += wire_number(count, 2);
        return wire + body_;
    }
    std::string framed() const { return wire_number(datagram().size(), 2) + datagram(); }

private:
    MessageBuilder& add_owner(Section section, const std::string& name, Type type) {
        ++header_.counts.at(static_cast<std::size_t>(section));
        body_ += name + wire_number(static_cast<unsigned>(type), 2) + wire_number(1, 2);
        return *this;
    }

    Header header_;
    std::string body_;
};

}  // namespace hornbill::dns
