#include "app/smb/security.h"

#include "codec/ber.h"

namespace hornbill::smb {
namespace {

using namespace std::string_view_literals;

// The `mechToken` of a first SPNEGO token (RFC 4178, section 4.2.1). Empty if there is none.
Bytes mechanism_token(Bytes blob) {
    constexpr Bytes spnego = "\x2b\x06\x01\x05\x05\x02";
    ber::Reader token = ber::Reader{blob}.enter(ber::application(0));
    if (token.take(ber::object_identifier) != spnego) return {};
    ber::Reader fields = token.enter(ber::context(0)).enter(ber::sequence);
    fields.take_if(ber::context(0));  // mechTypes
    fields.take_if(ber::context(1));  // reqFlags
    return fields.enter(ber::context(2)).take(ber::octet_string);
}

struct NtlmField {
    static NtlmField read(Cursor& in) {
        const std::uint16_t size = in.le16();
        in.skip(2);
        return {size, in.le32()};
    }
    std::size_t end() const { return offset + size; }
    bool overtakes(const NtlmField& earlier) const { return offset > 0 && offset < earlier.end(); }

    std::size_t size, offset;
};

// An AUTHENTICATE_MESSAGE (MS-NLMP, section 2.2.1.3).
std::optional<NtlmUser> read_ntlm_user(Memory& memory, Bytes message) {
    constexpr std::uint32_t authenticate = 3;
    constexpr std::uint32_t negotiate_unicode = 1;
    constexpr std::uint32_t negotiate_version = 0x02000000;
    constexpr std::size_t end_of_version = 72;

    Cursor in{after(message, 8)};
    if (in.le32() != authenticate) return std::nullopt;
    std::array<NtlmField, 6> fields{};
    for (NtlmField& field : fields) field = NtlmField::read(in);
    const auto& [lm_response, nt_response, domain, user, host, session_key] = fields;
    const std::uint32_t flags = in.le32();
    if (in.overrun() || std::max({domain.end(), user.end(), host.end()}) > message.size())
        return std::nullopt;

    const auto text_of = [&](const NtlmField& field) {
        return decode_name(memory, message.substr(field.offset, field.size),
                           (flags & negotiate_unicode) != 0);
    };
    NtlmUser found{text_of(domain), text_of(user), text_of(host), std::nullopt,
                   user.overtakes(domain) || host.overtakes(user)};
    // Some clients set the flag, but start the payload where the version would be.
    if ((flags & negotiate_version) != 0 &&
        std::ranges::min(fields, {}, &NtlmField::offset).offset >= end_of_version)
        found.version = {.major = in.u8(),
                         .minor = in.u8(),
                         .build = in.le16(),
                         .revision = static_cast<std::uint8_t>(in.be32())};
    return found;
}

}  // namespace

SessionSetup& open_session_setup(const Session& session, const Header& header, Bytes blob) {
    Exchange& exchange = session.open_request(header, SessionSetup{});
    auto& setup = std::get<SessionSetup>(exchange.details);
    // NTLMSSP comes bare or in either kind of SPNEGO token, and is known by its signature.
    if (const std::size_t at = blob.find("NTLMSSP\0"sv); at != Bytes::npos) {
        setup.ntlm = read_ntlm_user(session.memory(), after(blob, at));
        if (setup.ntlm && setup.ntlm->has_unusual_order)
            exchange.raise(Event{"unusual_ntlmssp_order"});
    }
    if (!setup.ntlm) setup.kerberos_token = ByteBuffer{session.memory(), mechanism_token(blob)};
    return setup;
}

}  // namespace hornbill::smb
