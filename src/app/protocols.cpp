// A new protocol is a folder, a line here, and a line in Makefile.am.
#include "app/protocols.h"

#include "app/bittorrent_dht/protocol.h"
#include "app/dcerpc/protocol.h"
#include "app/dhcp/protocol.h"
#include "app/dnp3/protocol.h"
#include "app/dns/protocol.h"
#include "app/enip/protocol.h"
#include "app/ftp/protocol.h"
#include "app/http/protocol.h"
#include "app/http2/protocol.h"
#include "app/ike/protocol.h"
#include "app/imap/protocol.h"
#include "app/krb5/protocol.h"
#include "app/ldap/protocol.h"
#include "app/mdns/protocol.h"
#include "app/modbus/protocol.h"
#include "app/mqtt/protocol.h"
#include "app/nfs/protocol.h"
#include "app/ntp/protocol.h"
#include "app/pgsql/protocol.h"
#include "app/pop3/protocol.h"
#include "app/quic/protocol.h"
#include "app/rdp/protocol.h"
#include "app/rfb/protocol.h"
#include "app/sip/protocol.h"
#include "app/smb/protocol.h"
#include "app/smtp/protocol.h"
#include "app/snmp/protocol.h"
#include "app/ssh/protocol.h"
#include "app/telnet/protocol.h"
#include "app/tftp/protocol.h"
#include "app/tls/protocol.h"
#include "app/websocket/protocol.h"

namespace hornbill {

Protocols all_protocols() {
    static constexpr std::array protocols{
        &http::protocol,  &http2::protocol,  &http2::doh2_protocol, &websocket::protocol,
        &tls::protocol,   &ssh::protocol,
        &pop3::protocol,  // on its own ports, USER is not FTP's
        &smtp::protocol,  &ftp::protocol,    &ftp::data_protocol,   &tftp::protocol,
        &imap::protocol,  &smb::protocol,    &dcerpc::protocol,     &dns::protocol,
        &mdns::protocol,  &nfs::protocol,    &krb5::protocol,       &ldap::protocol,
        &rdp::protocol,   &rfb::protocol,    &sip::protocol,        &mqtt::protocol,
        &pgsql::protocol, &telnet::protocol, &quic::protocol,       &dhcp::protocol,
        &ike::protocol,   &snmp::protocol,   &ntp::protocol,        &bittorrent_dht::protocol,
        &dnp3::protocol,  &modbus::protocol, &enip::protocol,
    };
    return protocols;
}

}  // namespace hornbill
