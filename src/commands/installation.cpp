#include "commands/installation.h"

#include <fmt/format.h>

#include <filesystem>
#include <vector>

#include "rules/requirements.h"

namespace hornbill {
namespace {

struct Directories {
    std::string_view prefix = "/usr/local", sysconfdir = "/etc", localstatedir = "/var",
                     datarootdir = "/usr/local/share";
};

constexpr Directories configured_directories{
#if __has_include("directories.inc")
#include "directories.inc"
#endif
};

// suricata-update disables the rules that use JA3 unless it sees HAVE_NSS, which once meant that
// Suricata could compute digests.
constexpr std::string_view features_of_build =
#ifdef HAVE_LINUX
    "AF_PACKET "
#endif
#ifdef HAVE_NFQUEUE
    "NFQ "
#endif
#ifdef HAVE_CAP_NG
    "LIBCAP_NG "
#endif
#ifdef HAVE_SYSTEMD
    "SYSTEMD "
#endif
#ifdef HAVE_REDIS
    "HIREDIS "
#endif
#ifdef HAVE_METRICS
    "METRICS "
#endif
    "PCRE_JIT HAVE_NSS HAVE_JA3 HAVE_JA4 MAGIC GEOIP";

}  // namespace

std::string version_line() {
    return fmt::format("This is Suricata version {} compatible: hornbill {}\n", suricata_version,
                       PACKAGE_VERSION);
}

std::string_view build_features() { return features_of_build; }

std::string build_info() {
    const auto& [prefix, sysconfdir, localstatedir, datarootdir] = configured_directories;
    return fmt::format(
        "{}Features: {}\n"
        "Compiler version: {}\n"
        "\nDirectories:\n"
        "  --prefix         {}\n"
        "  --sysconfdir     {}\n"
        "  --localstatedir  {}\n"
        "  --datarootdir    {}\n",
        version_line(), features_of_build, __VERSION__, prefix, sysconfdir, localstatedir,
        datarootdir);
}

std::optional<std::string> find_starter_rules() {
    namespace fs = std::filesystem;
    std::error_code ignored;
    std::vector<fs::path> places{fs::path{configured_directories.datarootdir} / "hornbill/rules"};
    if (const fs::path program = fs::read_symlink("/proc/self/exe", ignored); !program.empty()) {
        const fs::path top = program.parent_path().parent_path();
        places.insert(places.begin(), {top / "share/hornbill/rules", top / "rules"});
    }
    for (const fs::path& place : places)
        if (fs::exists(place / "web.rules", ignored)) return place;
    return std::nullopt;
}

}  // namespace hornbill
