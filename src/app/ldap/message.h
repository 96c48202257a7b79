// One LDAPMessage (RFC 4511, section 4). All `Bytes` are views of the message's copy of the wire.
#pragma once

#include <optional>
#include <variant>

#include "app/ldap/codes.h"
#include "codec/ber.h"

namespace hornbill::ldap {

struct Result {
    std::uint32_t code = 0;
    Bytes diagnosis;
};

struct Bind {
    std::uint32_t version = 0;
    bool is_simple = false;
    std::optional<Bytes> sasl_mechanism, sasl_credentials;
};

struct BindOutcome {
    std::optional<Bytes> sasl_credentials;
};

struct Search {
    std::uint32_t scope = 0, dereference = 0, size_limit = 0, time_limit = 0;
    bool types_only = false;
    std::optional<Bytes> present;  // if the filter only asks whether this attribute is there
    Bytes selectors;               // for `read_string`
};

// Of an add request or a search result.
struct Entry {
    Bytes attributes;  // for `read_attribute`
};

struct Modification {
    Bytes changes;  // for `read_change`
};

struct Renaming {
    Bytes new_name;
    bool deletes_old = false;
    std::optional<Bytes> new_superior;
};

struct Assertion {
    Bytes attribute, value;
};

// Of an extended request or response, or an intermediate response.
struct Extension {
    std::optional<Bytes> name, value;
};

struct Message {
    // None for a faulty message.
    static std::optional<Message> read(Memory& memory, Bytes bytes);

    // Adds the type of each attribute that it names, outside a filter.
    void list_attribute_types(PoolVector<Bytes>& types) const;

    ByteBuffer wire;
    std::uint32_t id = 0;
    Operation operation{};
    // The entry that it is about. In a result, the part of that name which the server knows.
    std::optional<Bytes> name{};
    std::optional<Result> result{};
    std::variant<std::monostate, Bind, BindOutcome, Search, Entry, Modification, Renaming,
                 Assertion, Extension>
        details{};
    std::optional<Bytes> controls{};  // for `read_control`
};

bool is_request(Operation operation);
// The operation of a message of which this much has come. None if it is not a message, or if the
// cursor has overrun.
std::optional<Operation> peek_operation(Cursor& in);

struct Attribute {
    Bytes type;
    Bytes values;  // for `read_string`
};

struct Change {
    std::uint32_t kind = 0;
    Attribute attribute;
};

struct Control {
    Bytes type;
    bool critical = false;
    std::optional<Bytes> value;
};

// Each reads the next item of a list, and leaves any fault in the reader.
Bytes read_string(ber::Reader& list);
Attribute read_attribute(ber::Reader& list);
Change read_change(ber::Reader& list);
Control read_control(ber::Reader& list);

template <typename Item, typename Visit>
void for_each(Bytes list, Item (*read_item)(ber::Reader&), Visit visit) {
    for (ber::Reader in{list}; !in.empty();) visit(read_item(in));
}

}  // namespace hornbill::ldap
