// The grammar of FTP's commands and replies. Nothing here has state.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/address.h"
#include "base/named.h"

namespace hornbill::ftp {

// Those that records name. Rules and alerts see any other too.
inline constexpr auto command_names = std::to_array<std::string_view>({
    "ABOR", "ACCT", "ALLO", "APPE", "AUTH TLS", "CDUP", "CHMOD", "CWD",   "DELE", "EPRT",
    "EPSV", "HELP", "IDLE", "LIST", "MAIL",     "MDTM", "MKD",   "MLFL",  "MLSD", "MODE",
    "MRCP", "MRSQ", "MSAM", "MSND", "MSOM",     "NLST", "NOOP",  "PASS",  "PASV", "PORT",
    "PWD",  "QUIT", "REIN", "REST", "RETR",     "RMD",  "RNFR",  "RNTO",  "SITE", "SIZE",
    "SMNT", "STAT", "STOR", "STOU", "STRU",     "SYST", "TYPE",  "UMASK", "USER",
});

// An index into `command_names`. The default is none of them.
class Verb {
public:
    Verb() = default;
    explicit Verb(std::size_t index) : index_{static_cast<std::uint8_t>(index)} {}

    std::uint8_t index() const { return index_; }
    bool known() const { return index_ < command_names.size(); }
    std::string_view name() const { return known() ? command_names[index_] : ""; }
    bool is(Named<command_names> name) const { return index_ == name.index(); }

    bool is_active_mode() const { return is("PORT") || is("EPRT"); }
    bool is_passive_mode() const { return is("PASV") || is("EPSV"); }
    bool is_upload() const { return is("STOR") || is("APPE") || is("STOU"); }
    bool is_listing() const { return is("LIST") || is("NLST") || is("MLSD"); }
    bool is_transfer() const { return is("RETR") || is_upload() || is_listing(); }

private:
    std::uint8_t index_ = UINT8_MAX;
};

struct Command {
    Verb verb;
    Bytes name;  // empty if the line is no command
    Bytes argument;
};

// Telnet's interrupt signals may come before a verb (RFC 959, 4.1.3), and some have an older
// spelling with an X (RFC 775).
Bytes from_verb(Bytes line);
Command parse_command(Bytes line);
// The end of a command's argument that is a password or the like, if any.
Bytes secret_of(Verb verb, Bytes argument);

struct Reply {
    Bytes code;  // empty unless this is a reply's last line
    Bytes text;
};

Reply parse_reply(Bytes line);

struct HostPort {
    Address host;
    std::uint16_t port;
};

// `h1,h2,h3,h4,p1,p2`, wherever it starts in the text (RFC 1123, 4.1.2.6).
std::optional<HostPort> parse_host_port(Bytes text);
// The port of `|family|address|port|`, with any delimiter (RFC 2428), or 0.
std::uint16_t parse_extended_port(Bytes text);

// The data port that a command or a reply names, or 0.
std::uint16_t active_port(Verb verb, Bytes argument);
std::uint16_t passive_port(const Reply& reply);

}  // namespace hornbill::ftp
