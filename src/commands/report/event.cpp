#include "commands/report/event.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/report/limits.h"
#include "commands/report/timeline.h"

namespace hornbill::report {
namespace {

std::string name_in_dns(const JsonView& dns) {
    // Before Suricata 8, an alert has a `query` array, and a record has the name itself.
    for (const JsonView& question : {dns.first_of("queries"), dns.first_of("query"), dns})
        if (std::string name = question.text("rrname"); !name.empty()) return name;
    return {};
}

std::string in_brackets_if_ipv6(Bytes host) {
    const bool is_bare = host.find(':') != Bytes::npos && !host.starts_with('[');
    return is_bare ? fmt::format("[{}]", host) : std::string{host};
}

}  // namespace

std::optional<std::int64_t> Event::time() const {
    // A flow record's own time is that of a timeout, or the end of a capture.
    const Bytes end = type == "flow" ? json.object("flow").word("end") : Bytes{};
    return parse_timestamp(end.empty() ? json.word("timestamp") : end);
}

std::optional<std::uint64_t> Event::transaction() const {
    if (const auto id = json.number("tx_id")) return id;
    const JsonView body = json.object(type);
    if (type != "smb" && type != "nfs") return body.number("tx_id");
    const std::uint64_t from_one = body.number("id").value_or(0);
    return from_one > 0 ? std::optional{from_one - 1} : std::nullopt;
}

Bytes Event::source() const { return shortened(json.word("src_ip"), limits::address_bytes); }

Bytes Event::destination() const { return shortened(json.word("dest_ip"), limits::address_bytes); }

bool Event::is_from_server() const {
    if (const Bytes direction = json.word("direction"); !direction.empty())
        return direction == "to_client";
    // Their answers are logged as they travel by some releases, and as their flow began by others.
    if (type != "dns" && type != "krb5") return false;
    const std::uint64_t port = type == "dns" ? 53 : 88;
    return json.number("src_port") == port && json.number("dest_port") != port;
}

Bytes Event::protocol() const {
    const Bytes application = json.word("app_proto");
    const bool is_known =
        !application.empty() && application != "failed" && application != "unknown";
    return shortened(is_known ? application : json.word("proto"), limits::address_bytes);
}

std::string Event::capture() const { return abridged_text(json.text("pcap_filename")); }

std::string Event::name() const {
    std::string name = json.object("http").text("hostname");
    if (name.empty()) name = json.object("tls").text("sni");
    if (name.empty()) name = json.object("quic").text("sni");
    if (name.empty() && !json.raw("dns").empty()) name = name_in_dns(json.object("dns"));
    return abridged_text(lowercase(name));
}

std::string Event::url() const {
    const JsonView http = json.object("http");
    const std::string target = http.text("url");
    // A proxy is asked for a whole URL, or by CONNECT for none (RFC 9112, section 3.2).
    if (!target.starts_with('/'))
        return target.find("://") == std::string::npos ? "" : abridged_text(target);
    std::string host = lowercase(http.text("hostname"));
    std::optional<std::uint64_t> port = http.number("http_port");
    if (host.empty()) {
        host = server();
        port = json.number(is_from_server() ? "src_port" : "dest_port");
    }
    const std::uint64_t usual_port = is_decrypted() ? 443 : 80;
    return abridged_text(
        fmt::format("{}://{}{}{}", is_decrypted() ? "https" : "http", in_brackets_if_ipv6(host),
                    port && port != usual_port ? fmt::format(":{}", *port) : "", target));
}

bool Event::is_request() const {
    if (type != "dns") return type == "http" || type == "tls" || type == "quic";
    const Bytes kind = json.object("dns").word("type");
    return kind == "request" || kind == "query";
}

}  // namespace hornbill::report
