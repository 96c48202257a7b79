// A new protocol is a folder, a line here, and its files in Makefile.am.
#include "app/protocols.h"

#include "app/dns/protocol.h"
#include "app/http/protocol.h"
#include "app/mdns/protocol.h"
#include "app/tls/protocol.h"

namespace hornbill {

Protocols all_protocols() {
    static constexpr std::array protocols{
        &http::protocol,
        &tls::protocol,
        &dns::protocol,
        &mdns::protocol,
    };
    return protocols;
}

}  // namespace hornbill
