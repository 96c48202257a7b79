#include "app/snmp/message.h"

namespace hornbill::snmp {
namespace {

using ber::Reader;

// The context tags of PDUs (RFC 3416, section 3).
constexpr std::uint32_t version1_trap = 4;
constexpr std::uint32_t bulk_request = 5;
constexpr std::uint32_t highest_pdu_type = 8;

// RFC 1155, section 3.2.3.
constexpr ber::Tag ip_address = ber::application(0);
constexpr ber::Tag time_ticks = ber::application(3);

constexpr unsigned privacy_flag = 2;
constexpr std::int64_t user_based_security = 3;

// The wire counts from 0, and leaves out 2.
unsigned read_version(Reader& in) {
    const std::uint32_t number = in.take_unsigned();
    if (number > 1 && number != 3) in.fail();
    return number == 3 ? 3 : number + 1;
}

Trap read_trap(Reader& in) {
    Trap trap{.enterprise = in.take(ber::object_identifier)};
    Cursor agent{in.take(ip_address)};
    if (agent.remaining() != 4) in.fail();
    trap.agent = Address::read_v4(agent);
    trap.type = in.take_unsigned();
    in.take(ber::integer);  // specific-trap
    in.take(time_ticks);
    return trap;
}

Pdu read_pdu(Reader& outer) {
    const ber::Element element = outer.next();
    Pdu pdu{.type = element.tag.number};
    Reader in{element.content};
    if (pdu.type == version1_trap) {
        pdu.trap = read_trap(in);
    } else {
        in.take(ber::integer);  // request-id
        // A bulk request has its two counts where the others have an error and its index.
        const std::int64_t error = in.take_integer();
        if (pdu.type != bulk_request) pdu.error = static_cast<std::uint32_t>(error);
        in.take(ber::integer);
    }
    in.within(ber::sequence, [&](Reader& bindings) {
        pdu.bindings = bindings.rest();
        while (!bindings.empty()) read_variable_name(bindings);
    });
    if (in.failed() || element.tag.type != ber::Class::context || pdu.type > highest_pdu_type)
        outer.fail();
    return pdu;
}

// RFC 3414, section 2.4.
Bytes read_user(Reader& parameters) {
    Bytes user;
    parameters.within(ber::sequence, [&](Reader& in) {
        in.take(ber::octet_string);  // the engine's id,
        in.take(ber::integer);       // boots
        in.take(ber::integer);       // and time
        user = in.take(ber::octet_string);
    });
    return user;
}

// RFC 3412, section 6.
void read_version3(Reader& in, Fields& fields) {
    unsigned flags = 0;
    std::int64_t security_model = 0;
    in.within(ber::sequence, [&](Reader& header) {
        header.take(ber::integer);  // msgID
        header.take(ber::integer);  // msgMaxSize
        flags = Cursor{header.take(ber::octet_string)}.u8();
        security_model = header.take_integer();
    });
    in.within(ber::octet_string, [&](Reader& parameters) {
        if (security_model == user_based_security) fields.user = read_user(parameters);
    });
    if ((flags & privacy_flag) != 0) {
        in.take(ber::octet_string);
        return;
    }
    in.within(ber::sequence, [&](Reader& scoped) {
        scoped.take(ber::octet_string);  // contextEngineID
        scoped.take(ber::octet_string);  // contextName
        fields.pdu = read_pdu(scoped);
    });
}

}  // namespace

std::optional<unsigned> sense_version(Bytes datagram) {
    Reader in = Reader{datagram}.enter(ber::sequence);
    const unsigned version = read_version(in);
    for (int left = version == 3 ? 3 : 2; left > 0; --left) in.next();
    return in.empty() && !in.failed() ? std::optional{version} : std::nullopt;
}

std::optional<Fields> read_fields(Bytes datagram) {
    Reader in = Reader{datagram}.enter(ber::sequence);
    Fields fields{.version = read_version(in)};
    if (fields.version == 3) {
        read_version3(in, fields);
    } else {
        fields.community = in.take(ber::octet_string);
        fields.pdu = read_pdu(in);
    }
    return in.failed() ? std::nullopt : std::optional{fields};
}

Bytes read_variable_name(Reader& bindings) {
    Bytes name;
    bindings.within(ber::sequence, [&](Reader& binding) {
        name = binding.take(ber::object_identifier);
        binding.next();  // the value, of any type
    });
    return name;
}

}  // namespace hornbill::snmp
