#include "service/confinement.h"

#include <fcntl.h>
#include <magic.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef HAVE_LINUX
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool is_sanitized = true;
#elif defined(__has_feature)
// NOLINTNEXTLINE(misc-redundant-expression)
constexpr bool is_sanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
constexpr bool is_sanitized = false;
#endif

// Such as /dev/stdout: it stands for itself, and its neighbours are none of our business.
bool is_device_name(const fs::path& path) {
    const std::string directory = path.lexically_normal().parent_path();
    return directory == "/dev" || directory == "/dev/fd" || directory == "/dev/pts" ||
           directory.starts_with("/proc/");
}

std::string_view environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

void allow_sanitizers(Confinement& confinement) {
    confinement.allow(Confinement::Access::read, "/proc");
    confinement.allow(Confinement::Access::read, "/proc/self/exe");
    for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"})
        for (std::string_view option : split(environment_variable(name), ':'))
            if (consume(option, "log_path="))
                confinement.allow_around(Confinement::Access::write, option);
}

}  // namespace

void Confinement::allow(Access access, const fs::path& path) {
    if (!path.empty()) paths_.emplace(path, access);
}

void Confinement::allow_around(Access access, const fs::path& file) {
    constexpr int most_links = 40;
    std::error_code is_no_link;
    fs::path step = fs::path{"."} / file;
    for (int links = 0; !file.empty() && !is_no_link && links < most_links; ++links) {
        if (is_device_name(step)) return allow(access, step);
        allow(access, step.parent_path());
        step = step.parent_path() / fs::read_symlink(step, is_no_link);
    }
}

void Confinement::allow_the_system() {
    for (const char* path :
         {"/usr", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf",
          // For names in a BPF filter, which is compiled again for each link type.
          "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf", "/etc/hosts", "/etc/resolv.conf",
          "/etc/services", "/etc/protocols", "/etc/networks", "/etc/ethers",
          // For the memory that may be used, CPUs, and interfaces that come back.
          "/proc/self", "/proc/sys/vm", "/sys/fs/cgroup", "/sys/devices", "/sys/class/net",
          "/sys/kernel/mm", "/dev/urandom"})
        allow(Access::read, path);
    allow(Access::write, "/dev/null");
    allow(Access::read, environment_variable("TZDIR"));
    std::string_view zone = environment_variable("TZ");
    consume(zone, ":");
    if (zone.starts_with('/')) allow(Access::read, zone);
    const char* databases = magic_getpath(nullptr, 0);
    for (const std::string_view path : split(databases != nullptr ? databases : "", ':')) {
        allow(Access::read, path);
        allow(Access::read, fmt::format("{}.mgc", path));
    }
    if (is_sanitized) allow_sanitizers(*this);
}

#ifdef HAVE_LINUX
namespace {

// These two are newer than Debian 12's headers.
constexpr std::uint64_t landlock_truncate = 1U << 14U;  // version 3
constexpr unsigned landlock_all_threads = 1U << 3U;     // version 8

long landlock_version() {
    return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

std::uint64_t landlock_rights(Confinement::Access access, bool is_directory) {
    constexpr std::uint64_t read = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    constexpr std::uint64_t of_a_file =
        LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | landlock_truncate;
    constexpr std::uint64_t write = read | of_a_file | LANDLOCK_ACCESS_FS_MAKE_REG |
                                    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                                    LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REFER;
    constexpr std::array<std::uint64_t, 3> rights{read, write, LANDLOCK_ACCESS_FS_REMOVE_FILE};
    return rights[static_cast<std::size_t>(access)] & (is_directory ? UINT64_MAX : of_a_file);
}

}  // namespace

// Version 1 lets no file move to another directory, as those of the file store must.
bool Confinement::is_possible() { return landlock_version() >= 2; }

void Confinement::enforce() const {
    const auto check = [](long result) {
        if (result >= 0) return static_cast<int>(result);
        throw Error{"cannot confine the process: {}; security.landlock.enabled: no does without",
                    last_error()};
    };
    const long version = landlock_version();
    landlock_ruleset_attr handled{};
    handled.handled_access_fs = (landlock_truncate - 1) | (version >= 3 ? landlock_truncate : 0);
    const Descriptor ruleset{
        check(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0))};
    // Left open: the kernel would otherwise forget this directory, and make it anew without rights.
    [[maybe_unused]] const int pinned = open("/proc/self", O_PATH | O_CLOEXEC);
    for (const auto& [path, access] : paths_) {
        const Descriptor file{open(path.c_str(), O_PATH | O_CLOEXEC)};
        if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) check(file.get());
        std::error_code unknown;
        const landlock_path_beneath_attr rule{
            landlock_rights(access, is_directory(path, unknown)) & handled.handled_access_fs,
            file.get()};
        if (!file || rule.allowed_access == 0) continue;
        const long result =
            syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
        if (errno != EBADFD) check(result);  // a pipe or a socket needs no rule, and takes none
    }
    check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    check(syscall(SYS_landlock_restrict_self, ruleset.get(),
                  version >= 8 ? landlock_all_threads : 0));
}
#else
bool Confinement::is_possible() { return false; }
void Confinement::enforce() const { throw Error{"this build has no Landlock"}; }
#endif

void forbid_new_processes() {
    if (is_sanitized) return;  // the search for leaks needs one
    const rlimit none{0, 0};
    if (setrlimit(RLIMIT_NPROC, &none) != 0)
        throw Error{"security.limit-noproc: cannot set the limit: {}", last_error()};
}

}  // namespace hornbill
