#include "service/settings.h"

#include <filesystem>

#include "base/text.h"
#include "service/metrics_server.h"

namespace hornbill {
namespace {

mode_t read_umask(const Setting& setting) {
    const auto bits = parse_integer<mode_t>(setting.text(), 8);
    if (bits && *bits <= 0777) return *bits;
    setting.refuse("expected a mask in octal, such as 027");
}

constexpr auto service_table = table_of<ServiceSettings>({
    {"run-as.user", as::text<&ServiceSettings::user>, "", "Whom to run as once sockets are open"},
    {"run-as.group", as::text<&ServiceSettings::group>, "", "The group, if not that user's own"},
    {"pid-file", as::text<&ServiceSettings::pid_file>, "/var/run/suricata.pid",
     "Where -D writes the process ID"},
    {"daemon-directory", as::text<&ServiceSettings::daemon_directory>, "",
     "The working directory with -D"},
    {"umask", as::parsed<&ServiceSettings::umask, read_umask>("a mask in octal"), "",
     "The permissions that new files do not get"},
    {"unix-command.enabled", as::flag_or_auto<&ServiceSettings::has_socket>, "auto",
     "Have a control socket; auto goes on without one that cannot be made"},
    {"unix-command.filename", as::text<&ServiceSettings::socket_name>, "",
     "The control socket, in place of suricata-command.socket in /var/run/suricata"},
    {"metrics.listen",
     as::parsed<&ServiceSettings::metrics_address, read_listening_address>("PORT or ADDRESS:PORT"),
     "", "Where a sensor serves /metrics and /healthz; a bare port is on loopback"},
    {"coredump.max-dump", as::no_effect, "", "ulimit -c decides"},
    {"security.limit-noproc", as::flag<&ServiceSettings::forbids_processes>, "no",
     "Start no process or thread once the engine runs; it does not bind root"},
    {"security.landlock.enabled", as::flag_or_auto<&ServiceSettings::is_confined>, "",
     "Keep to the paths that are named; auto is all but batch mode, and unset is runs with -r"},
    {"security.landlock.directories.read", as::texts<&ServiceSettings::readable>, "",
     "What a confined process may also read"},
    {"security.landlock.directories.write", as::texts<&ServiceSettings::writable>, "",
     "Where it may also write"},
});

}  // namespace

constinit const SettingRows service_rows = service_table;

ServiceSettings::ServiceSettings(const Setting& config) { service_table.fill(*this, config); }

std::string ServiceSettings::socket_path() const {
    return std::filesystem::path{"/var/run/suricata"} /
           (socket_name.empty() ? "suricata-command.socket" : socket_name);
}

}  // namespace hornbill
