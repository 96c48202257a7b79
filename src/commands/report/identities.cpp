#include "commands/report/identities.h"

#include <algorithm>

#include "commands/report/limits.h"
#include "commands/report/row.h"

namespace hornbill::report {
namespace {

bool is_unspecified(Bytes address) { return address.empty() || address == "0.0.0.0"; }

}  // namespace

void Identities::add(const Event& event) {
    const JsonView& json = event.json;
    if (event.type == "dhcp") add_dhcp(event);
    if (event.type == "krb5") add_kerberos(event);
    if (event.type == "smb") add_smb(event);
    // An alert quotes its request, which matters in a log of nothing but alerts.
    if (event.type == "http" || (event.type == "alert" && !json.raw("direction").empty()))
        note(event, event.client(), {"software", "HTTP"},
             json.object("http").text("http_user_agent"));
    if (event.type == "ssh") {
        const JsonView ssh = json.object("ssh");
        note(event, event.client(), {"software", "SSH"},
             ssh.object("client").text("software_version"));
        note(event, event.server(), {"software", "SSH"},
             ssh.object("server").text("software_version"));
    }
    if (event.type == "rdp")
        note(event, event.client(), {"name", "RDP"},
             json.object("rdp").object("client").text("client_name"));
    if (event.type == "arp") {
        const JsonView arp = json.object("arp");
        note(event, arp.word("src_ip"), {"mac", "ARP"}, arp.word("src_mac"));
    }
}

void Identities::note(const Event& event, Bytes address, Kind kind, Bytes value) {
    if (is_unspecified(address) || value.empty()) return;
    address = shortened(address, limits::address_bytes);
    Fact fact{abridged_text(value), {}};
    Facts& facts = facts_[kind];
    const auto host = facts.by_address.find(address);
    const bool is_known = host != facts.by_address.end();
    if (is_known && std::ranges::find(host->second, fact.value, &Fact::value) != host->second.end())
        return;
    if (facts.size == limits::facts ||
        (is_known && host->second.size() == limits::facts_per_host)) {
        ++left_out_;
        return;
    }
    fact.first_seen = event.time();
    facts.by_address[std::string{address}].push_back(std::move(fact));
    ++facts.size;
}

// RFC 2131, section 4.3: only an ACK grants an address, but it is often not captured.
void Identities::add_dhcp(const Event& event) {
    const JsonView dhcp = event.json.object("dhcp");
    const Bytes mac = shortened(dhcp.word("client_mac"), limits::address_bytes);
    const Bytes message = dhcp.word("dhcp_type");
    DhcpClient client{abridged_text(dhcp.text("hostname")), {}};
    Bytes address = dhcp.word("client_ip");
    std::string_view source = "DHCP";
    if (dhcp.word("type") == "request") {
        client.vendor = abridged_text(dhcp.text("vendor_class_identifier"));
        if (dhcp_clients_.size() == limits::facts) dhcp_clients_.clear();  // the ACKs come soon
        if (!client.name.empty() || !client.vendor.empty())
            dhcp_clients_[std::string{mac}] = client;
        if (is_unspecified(address) && message == "request") {
            address = dhcp.word("requested_ip");
            source = "DHCP request";
        }
    } else if (message == "ack") {
        if (!is_unspecified(dhcp.word("assigned_ip"))) address = dhcp.word("assigned_ip");
        if (const auto asked = dhcp_clients_.find(mac); asked != dhcp_clients_.end()) {
            if (client.name.empty()) client.name = asked->second.name;
            client.vendor = asked->second.vendor;
        }
    } else {
        return;
    }
    note(event, address, {"mac", source}, mac);
    note(event, address, {"name", source}, client.name);
    note(event, address, {"software", source}, client.vendor);
}

// Anyone can ask for a ticket in any name, so a request is told apart from a ticket.
void Identities::add_kerberos(const Event& event) {
    const JsonView krb5 = event.json.object("krb5");
    const std::string principal = krb5.text("cname");
    if (principal == "<empty>") return;
    const bool is_granted =
        krb5.word("msg_type").ends_with("_REP") && krb5.raw("error_code").empty();
    const std::string_view source = is_granted ? "Kerberos" : "Kerberos attempt";
    if (principal.ends_with('$')) {  // a computer's account
        note(event, event.client(), {"name", source}, first(principal, principal.size() - 1));
    } else {
        note(event, event.client(), {"user", source}, principal);
    }
}

void Identities::add_smb(const Event& event) {
    const JsonView smb = event.json.object("smb");
    note(event, event.client(), {"software", "SMB"}, smb.object("request").text("native_os"));
    note(event, event.server(), {"software", "SMB"}, smb.object("response").text("native_os"));

    const JsonView ntlm = smb.object("ntlmssp");
    note(event, event.client(), {"name", "NTLM"}, ntlm.text("host"));
    if (const std::string version = ntlm.text("version"); !version.empty())
        note(event, event.client(), {"software", "NTLM"}, "Windows " + version);
    const std::string user = ntlm.text("user");
    const std::string domain = ntlm.text("domain");
    if (user.empty()) return;
    note(event, event.client(),
         {"user", smb.word("status") == "STATUS_SUCCESS" ? "NTLM" : "NTLM attempt"},
         domain.empty() ? user : domain + '\\' + user);
}

void Identities::write(JsonWriter& out, std::int64_t origin) const {
    out.open_array("facts");
    for (const auto& [kind, facts] : facts_)
        for (const auto& [address, values] : facts.by_address)
            for (const Fact& fact : values)
                write_row(out, address, kind.what, kind.source, fact.value,
                          since(origin, fact.first_seen));
    out.close_array();
}

}  // namespace hornbill::report
