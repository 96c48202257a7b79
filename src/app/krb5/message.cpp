#include "app/krb5/message.h"

namespace hornbill::krb5 {
namespace {

using ber::context;
using ber::Reader;

// Each of these makes a function that reads one explicitly tagged field into its place.
auto name_into(std::optional<PrincipalName>& name) {
    return [&name](Reader& field) { name = PrincipalName::read(field); };
}
auto realm_into(std::optional<Bytes>& realm) {
    return [&realm](Reader& field) { realm = field.take(ber::general_string); };
}

// RFC 4120, section 5.4.1.
void read_request(Reader& in, Fields& fields) {
    in.take(context(1));     // pvno
    in.take(context(2));     // msg-type
    in.take_if(context(3));  // padata
    Reader body = in.enter(context(4)).enter(ber::sequence);
    body.take(context(0));  // kdc-options
    body.within_if(context(1), name_into(fields.client));
    body.within(context(2), realm_into(fields.realm));
    body.within_if(context(3), name_into(fields.service));
    if (body.failed()) in.fail(body.fault());
}

// Section 5.4.2.
void read_reply(Reader& in, Fields& fields) {
    in.take(context(0));     // pvno
    in.take(context(1));     // msg-type
    in.take_if(context(2));  // padata
    in.within(context(3), realm_into(fields.realm));
    in.within(context(4), name_into(fields.client));
    in.within(context(5), [&](Reader& field) {
        const Ticket ticket = read_ticket(field);
        fields.service = ticket.service;
        fields.ticket_encryption = ticket.encryption;
    });
    in.within(context(6), [&](Reader& field) { fields.encryption = read_encryption_type(field); });
}

// Section 5.9.1.
void read_error(Reader& in, Fields& fields) {
    in.take(context(0));     // pvno
    in.take(context(1));     // msg-type
    in.take_if(context(2));  // ctime
    in.take_if(context(3));  // cusec
    in.take(context(4));     // stime
    in.take(context(5));     // susec
    in.within(context(6), [&](Reader& field) { fields.error = field.take_integer(); });
    in.within_if(context(7), realm_into(fields.realm));
    in.within_if(context(8), name_into(fields.client));
    in.take(context(9));  // the service's realm
    in.within(context(10), name_into(fields.service));
}

}  // namespace

std::optional<Fields> read_fields(Bytes wire) {
    const ber::Element message = Reader{wire}.next();
    Reader in = Reader{message.content}.enter(ber::sequence);
    Fields fields{.type = MessageType{message.tag.number}};
    switch (fields.type) {
        case MessageType::as_request:
        case MessageType::tgs_request: read_request(in, fields); break;
        case MessageType::as_reply:
        case MessageType::tgs_reply: read_reply(in, fields); break;
        case MessageType::error: read_error(in, fields); break;
        default: return std::nullopt;
    }
    return in.failed() ? std::nullopt : std::optional{fields};
}

bool starts_like_message(Bytes bytes) {
    constexpr Bytes version_5 = "\2\1\5";
    Cursor in{bytes};
    const auto message = ber::read_header(in);
    const auto fields = ber::read_header(in);
    const auto first_field = ber::read_header(in);
    return message && message->tag.type == ber::Class::application &&
           MessageType{message->tag.number} <= MessageType::error && fields &&
           fields->tag == ber::sequence && first_field && in.rest().starts_with(version_5);
}

}  // namespace hornbill::krb5
