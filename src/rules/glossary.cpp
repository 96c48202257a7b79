#include "rules/glossary.h"

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "protocol/comparison.h"

namespace hornbill {
namespace {

struct StandardClass {
    std::string_view name;
    std::uint32_t priority;
    std::string_view description;
};

constexpr auto standard_classes = std::to_array<StandardClass>({
    {"attempted-admin", 1, "Attempt to gain an administrator's rights"},
    {"attempted-dos", 2, "Attempt to deny service"},
    {"attempted-recon", 2, "Reconnaissance attempt"},
    {"attempted-user", 1, "Attempt to gain a user's rights"},
    {"bad-unknown", 2, "Possibly harmful traffic"},
    {"coin-mining", 2, "Cryptocurrency mining"},
    {"command-and-control", 1, "Malware talks to its command server"},
    {"credential-theft", 1, "Credentials were stolen"},
    {"default-login-attempt", 2, "Login with default credentials"},
    {"denial-of-service", 2, "Denial-of-service attack"},
    {"domain-c2", 1, "Domain of a command server"},
    {"exploit-kit", 1, "Exploit kit"},
    {"external-ip-check", 2, "Host looks up its public address"},
    {"icmp-event", 3, "Notable ICMP message"},
    {"inappropriate-content", 1, "Unsuitable content"},
    {"misc-activity", 3, "Other activity"},
    {"misc-attack", 2, "Other attack"},
    {"network-scan", 3, "Network scan"},
    {"non-standard-protocol", 2, "Unusual protocol or event"},
    {"not-suspicious", 3, "Harmless traffic"},
    {"policy-violation", 1, "Possible breach of policy"},
    {"protocol-command-decode", 3, "Notable protocol command"},
    {"pup-activity", 2, "Unwanted software"},
    {"rpc-portmap-decode", 2, "Query to the RPC port mapper"},
    {"shellcode-detect", 1, "Shellcode or other machine code"},
    {"social-engineering", 2, "Phishing or other deception"},
    {"string-detect", 3, "Suspicious text"},
    {"successful-admin", 1, "An administrator's rights were gained"},
    {"successful-dos", 2, "Service was denied"},
    {"successful-recon-largescale", 2, "Much information disclosed"},
    {"successful-recon-limited", 2, "Information disclosed"},
    {"successful-user", 1, "A user's rights were gained"},
    {"suspicious-filename-detect", 2, "Suspicious file name"},
    {"suspicious-login", 2, "Login under a suspicious name"},
    {"system-call-detect", 2, "System call in traffic"},
    {"targeted-activity", 1, "Targeted attack"},
    {"tcp-connection", 4, "TCP connection"},
    {"trojan-activity", 1, "Trojan or other malware activity"},
    {"unknown", 3, "Traffic of unknown nature"},
    {"unsuccessful-user", 1, "Failed attempt to gain a user's rights"},
    {"unusual-client-port-connection", 2, "Client on an unusual port"},
    {"web-application-activity", 2, "Use of a web application that may be vulnerable"},
    {"web-application-attack", 1, "Attack on a web application"},
});

struct ReferenceSystem {
    std::string_view name, link_prefix;
};

constexpr auto standard_reference_systems = std::to_array<ReferenceSystem>({
    {"arachnids", "https://www.whitehats.com/info/IDS"},
    {"bid", "https://www.securityfocus.com/bid/"},
    {"bugtraq", "https://www.securityfocus.com/bid/"},
    {"cve", "https://cve.mitre.org/cgi-bin/cvename.cgi?name="},
    {"et", "https://doc.emergingthreats.net/"},
    {"etpro", "https://doc.emergingthreatspro.com/"},
    {"exploitdb", "https://www.exploit-db.com/exploits/"},
    {"mcafee", "https://vil.nai.com/vil/content/v_"},
    {"md5", "https://www.threatexpert.com/report.aspx?md5="},
    {"msft", "https://technet.microsoft.com/security/bulletin/"},
    {"nessus", "https://www.tenable.com/plugins/nessus/"},
    {"openpacket", "https://www.openpacket.org/capture/grab/"},
    {"osvdb", "http://osvdb.org/show/osvdb/"},
    {"secunia", "https://www.secunia.com/advisories/"},
    {"securitytracker", "http://securitytracker.com/id?"},
    {"telus", "https://"},
    {"threatexpert", "http://www.threatexpert.com/report.aspx?md5="},
    {"url", "https://"},
    {"xforce", "http://xforce.iss.net/xforce/xfdb/"},
});

std::string_view definition_in(std::string_view line) {
    const auto [head, definition, has_colon] = cut(line, ':');
    if (!head.starts_with("config") || !has_colon) throw Error{"expected 'config KIND: ...'"};
    return trim(definition);
}

}  // namespace

void Glossary::add_class(std::string_view line) {
    const auto [name, rest, has_rest] = cut(definition_in(line), ',');
    const std::size_t comma = rest.rfind(',');
    if (comma == std::string_view::npos) throw Error{"expected NAME,DESCRIPTION,PRIORITY"};
    const auto priority =
        static_cast<std::uint32_t>(parse_number(rest.substr(comma + 1), UINT8_MAX));
    classes_.insert({lowercase(trim(name)), {std::string{trim(rest.substr(0, comma))}, priority}});
}

void Glossary::add_reference_system(std::string_view line) {
    const std::string_view text = definition_in(line);
    const std::string_view system = text.substr(0, text.find_first_of(" \t"));
    link_prefixes_.try_emplace(lowercase(system), trim(text.substr(system.size())));
}

void Glossary::add_standard_names() {
    for (const auto& [name, priority, description] : standard_classes)
        classes_.insert({std::string{name}, {std::string{description}, priority}});
    for (const auto& [name, link_prefix] : standard_reference_systems)
        link_prefixes_.try_emplace(std::string{name}, link_prefix);
}

bool Glossary::has_class(std::string_view name) const { return classes_.contains(lowercase(name)); }

bool Glossary::has_system(std::string_view system) const {
    return link_prefixes_.contains(lowercase(system));
}

const Classification& Glossary::classification(std::string_view name) {
    const std::string key = lowercase(name);
    if (const auto found = classes_.find(key); found != classes_.end()) return found->second;
    return undefined_classes_.insert({key, {key, 3}}).first->second;
}

std::string_view Glossary::link_prefix(std::string_view system) const {
    const auto found = link_prefixes_.find(lowercase(system));
    return found == link_prefixes_.end() ? std::string_view{} : found->second;
}

}  // namespace hornbill
