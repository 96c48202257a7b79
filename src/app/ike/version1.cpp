#include "app/ike/version1.h"

#include <algorithm>

#include "app/common/names.h"
#include "app/ike/version1_names.h"

namespace hornbill::ike::version1 {
namespace {

// RFC 2408, section 3.1
enum class Type : std::uint8_t {
    none = 0,
    security_association = 1,
    proposal = 2,
    transform = 3,
    key_exchange = 4,
    nonce = 10,
    vendor_id = 13,
};
constexpr unsigned encryption_flag = 0x01;
constexpr std::uint32_t ipsec_domain = 1;
// Every record of a flow repeats some of what earlier messages said, so only this much is kept.
constexpr std::size_t longest_repeated = 2048;

// RFC 2408, section 3.3
struct Attribute {
    // No value at the end of the list.
    static std::optional<Attribute> read(Cursor& in) {
        constexpr unsigned short_form = 0x8000;
        const unsigned word = in.be16();
        const std::uint16_t value_or_size = in.be16();
        const unsigned type = word & ~short_form;
        Attribute attribute{.kind = type < attribute_names.size() ? type : 0};
        if ((word & short_form) != 0) {
            attribute.number = value_or_size;
        } else if (value_or_size == 4) {
            attribute.number = in.be32();
        } else {
            attribute.bytes = in.take(value_or_size);
        }
        return in.overrun() ? std::nullopt : std::optional{attribute};
    }

    std::size_t kind;  // its place in `attribute_names`
    std::optional<std::uint32_t> number{};
    Bytes bytes{};  // if it is no number
};

bool has_payload(const Message& message, Type type) {
    return std::ranges::count(message.payload_types, static_cast<std::uint8_t>(type)) > 0;
}

void note_payload(Message& message, Type type) {
    if (!has_payload(message, type))
        message.payload_types.push_back(static_cast<std::uint8_t>(type));
}

// It holds proposals, which hold transforms (RFC 2408, sections 3.4 to 3.6).
bool read_association(Message& message, Negotiation& negotiation, Cursor in) {
    const std::uint32_t domain = in.be32();
    if (in.overrun()) return false;
    negotiation.domain = domain;
    if (domain != ipsec_domain) return true;
    in.skip(4);  // the situation
    for (Bytes proposals = in.rest();
         const std::optional<Payload> proposal = Payload::take(proposals);) {
        note_payload(message, Type::proposal);
        Cursor fields{proposal->body};
        fields.skip(2);  // its number and protocol
        const std::size_t spi_size = fields.u8();
        fields.skip(1 + spi_size);
        if (fields.overrun()) return false;
        for (Bytes transforms = fields.rest();
             const std::optional<Payload> transform = Payload::take(transforms);) {
            note_payload(message, Type::transform);
            message.transforms.push_back(after(transform->body, 4));
        }
    }
    return !in.overrun();
}

void read_payloads(Message& message, Negotiation& negotiation) {
    Bytes chain = message.payloads();
    for (Type type{message.header.first_payload}; type != Type::none;) {
        const std::optional<Payload> payload = Payload::take(chain);
        if (payload) note_payload(message, type);
        if (!payload || (type == Type::security_association &&
                         !read_association(message, negotiation, Cursor{payload->body}))) {
            message.raise(Event{"malformed_data"});
            return;
        }
        if (type == Type::key_exchange && !payload->body.empty())
            message.key_exchange = payload->body;
        if (type == Type::nonce && !payload->body.empty()) message.nonce = payload->body;
        if (type == Type::vendor_id) message.vendor_ids.push_back(payload->body);
        type = Type{payload->next_type};
    }
    // Zeros are padding.
    if (chain.find_first_not_of('\0') != Bytes::npos) message.raise(Event{"payload_extra_data"});
}

void update(Negotiation& negotiation, Message& message) {
    const Direction direction = *message.only_direction;
    Offer& offer = negotiation.offers[direction];
    offer.key_exchange.assign(first(message.key_exchange.value_or(""), longest_repeated));
    offer.nonce.assign(first(message.nonce.value_or(""), longest_repeated));
    if (direction == Direction::to_server || !has_payload(message, Type::security_association))
        return;
    negotiation.chosen_attributes.assign(
        message.transforms.empty() ? "" : first(message.transforms[0], longest_repeated));
    if (message.transforms.size() > 1) message.raise(Event{"multiple_server_proposal"});
}

// Of an attribute that is repeated, the first.
void write_attributes(JsonWriter& json, Bytes attributes) {
    IndexSet<attribute_names.size()> written;
    for (Cursor in{attributes}; const std::optional<Attribute> attribute = Attribute::read(in);) {
        if (written.contains(attribute->kind)) continue;
        written.insert(attribute->kind);
        const AttributeNames& names = attribute_names[attribute->kind];
        json.key(names.key);
        json.text(name_or(names.values, attribute->number.value_or(0), "Unknown"));
        json.key(names.raw_key);
        if (attribute->number) {
            json.number(*attribute->number);
        } else {
            json.plain([&](ByteBuffer& out) { append_hex(out, attribute->bytes); });
        }
    }
}

void write_transforms(JsonWriter& json, JsonWriter::Key key, const Message& message) {
    json.open_array(key);
    for (const Bytes attributes : message.transforms) {
        json.open();
        write_attributes(json, attributes);
        json.close();
    }
    json.close_array();
}

void write_offer(JsonWriter& json, const Offer& offer) {
    if (!offer.key_exchange.empty()) {
        json.hex("key_exchange_payload", offer.key_exchange.view());
        json.number("key_exchange_payload_length", offer.key_exchange.size());
    }
    if (!offer.nonce.empty()) {
        json.hex("nonce_payload", offer.nonce.view());
        json.number("nonce_payload_length", offer.nonce.size());
    }
}

void write_peers(JsonWriter& json, const Message& message) {
    json.open("client");
    write_offer(json, message.negotiation.offers.to_server);
    if (message.only_direction == Direction::to_server && !message.transforms.empty())
        write_transforms(json, "proposals", message);
    json.close();
    json.open("server");
    write_offer(json, message.negotiation.offers.to_client);
    json.close();
    if (message.vendor_ids.empty()) return;
    json.open_array("vendor_ids");
    for (const Bytes id : message.vendor_ids)
        json.plain([&](ByteBuffer& out) { append_hex(out, id); });
    json.close_array();
}

}  // namespace

void read(Message& message, Negotiation& negotiation) {
    note_payload(message, Type{message.header.first_payload});
    message.encrypted = (message.header.flags & encryption_flag) != 0;
    if (!message.encrypted) {
        read_payloads(message, negotiation);
        update(negotiation, message);
        for (const Direction direction : both_directions) {
            message.negotiation.offers[direction].key_exchange.assign(
                negotiation.offers[direction].key_exchange.view());
            message.negotiation.offers[direction].nonce.assign(
                negotiation.offers[direction].nonce.view());
        }
    }
    message.negotiation.domain = negotiation.domain;
    message.negotiation.chosen_attributes.assign(negotiation.chosen_attributes.view());
}

std::optional<std::uint32_t> chosen_attribute(const Message& message, std::string_view name) {
    if (message.transforms.empty()) return std::nullopt;
    for (Cursor in{message.transforms[0]};
         const std::optional<Attribute> attribute = Attribute::read(in);)
        if (attribute->number && attribute_names[attribute->kind].key == name)
            return attribute->number;
    return std::nullopt;
}

void write(JsonWriter& json, const Message& message, bool extended) {
    if (const std::string_view name = name_in(exchange_names, message.header.exchange_type);
        extended && !name.empty())
        json.text("exchange_type_verbose", name);
    write_attributes(json, message.negotiation.chosen_attributes.view());
    if (message.only_direction == Direction::to_client && message.transforms.size() > 1)
        write_transforms(json, "server_proposals", message);
    json.open_array("payload");
    for (const std::uint8_t type : message.payload_types)
        if (const std::string_view name = name_in(payload_names, type); !name.empty())
            json.text(name);
    json.close_array();
    json.open("ikev1");
    if (message.negotiation.domain) json.number("doi", *message.negotiation.domain);
    json.flag("encrypted_payloads", message.encrypted);
    if (!message.encrypted) write_peers(json, message);
    json.close();
}

}  // namespace hornbill::ike::version1
