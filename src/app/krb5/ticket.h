// The parts of a Kerberos ticket that are not encrypted (RFC 4120, section 5.3). All are views of
// the bytes that were read.
#pragma once

#include <cstdint>
#include <optional>

#include "codec/ber.h"

namespace hornbill::krb5 {

// Such as `cifs/files.example.com`, which has two components.
class PrincipalName {
public:
    // Beyond this many, components are neither matched nor logged.
    static constexpr std::size_t most_components = 256;

    // Reads a PrincipalName (section 5.2.2).
    static PrincipalName read(ber::Reader& in);

    // None past the last.
    std::optional<Bytes> component(std::size_t index) const;

    template <typename Visit>
    void for_each(Visit visit) const {
        ber::Reader in{components_};
        for (std::size_t count = 0; !in.empty() && count < most_components; ++count)
            visit(in.next().content);
    }

private:
    Bytes components_;
};

struct Ticket {
    Bytes realm;
    PrincipalName service;
    std::int64_t encryption = 0;
};

// These leave any fault in the reader.
Ticket read_ticket(ber::Reader& in);
// The encryption type of an EncryptedData (section 5.2.9).
std::int64_t read_encryption_type(ber::Reader& in);

// The ticket of an AP-REQ, which is bare or in a GSS-API token such as SPNEGO's `mechToken`.
std::optional<Ticket> ticket_of_ap_request(Bytes token);

}  // namespace hornbill::krb5
