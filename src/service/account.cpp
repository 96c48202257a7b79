#include "service/account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#ifdef HAVE_CAP_NG
#include <cap-ng.h>
#endif

#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

#ifdef HAVE_CAP_NG
bool change_ids(uid_t user, gid_t group, Account::Needs needs) {
    capng_get_caps_process();
    const auto has = [](unsigned capability) {
        return capng_have_capability(CAPNG_PERMITTED, capability) != 0;
    };
    const bool keeps_nice = needs.priorities && has(CAP_SYS_NICE);
    const bool keeps_raw = needs.sockets && has(CAP_NET_RAW);
    const bool keeps_admin = needs.verdicts || (needs.buffers && has(CAP_NET_ADMIN));
    capng_clear(CAPNG_SELECT_BOTH);
    const auto keep = [](unsigned capability) {
        for (const capng_type_t set : {CAPNG_EFFECTIVE, CAPNG_PERMITTED})
            capng_update(CAPNG_ADD, set, capability);
    };
    if (keeps_admin) keep(CAP_NET_ADMIN);
    if (keeps_raw) keep(CAP_NET_RAW);
    if (keeps_nice) keep(CAP_SYS_NICE);
    return capng_change_id(static_cast<int>(user), static_cast<int>(group), CAPNG_DROP_SUPP_GRP) ==
           0;
}
#else
bool change_ids(uid_t user, gid_t group, Account::Needs needs) {
    if (needs.verdicts && user != 0)
        throw Error{"this build lacks libcap-ng, without which only root can give verdicts"};
    return setgroups(0, nullptr) == 0 && setgid(group) == 0 && setuid(user) == 0;
}
#endif

}  // namespace

Account::Account(const std::string& user, const std::string& group) {
    if (!user.empty()) {
        const auto number = parse_integer<uid_t>(user);
        const auto* entry = number ? getpwuid(*number) : getpwnam(user.c_str());
        if (entry == nullptr) throw Error{"there is no user {} to run as", user};
        user_ = entry->pw_uid;
        group_ = entry->pw_gid;
    }
    if (!group.empty()) {
        const auto number = parse_integer<gid_t>(group);
        const auto* entry = number ? getgrgid(*number) : getgrnam(group.c_str());
        if (entry == nullptr) throw Error{"there is no group {} to run as", group};
        group_ = entry->gr_gid;
    }
}

void Account::give(const std::string& path) const {
    if (group_ && lchown(path.c_str(), user_.value_or(geteuid()), *group_) != 0)
        throw Error{"cannot hand {} over to the user to run as: {}", path, last_error()};
}

void Account::make_directory(const std::string& path, std::string_view purpose) const {
    std::error_code error;
    if (std::filesystem::create_directories(path, error)) give(path);
    if (error) throw Error{"cannot make the {} directory {}: {}", purpose, path, error.message()};
}

void Account::assume(Needs needs) const {
    if (!group_) return;
    const uid_t user = user_.value_or(geteuid());
    if (user != 0 && user == geteuid() && *group_ == getegid()) return;
    if (!change_ids(user, *group_, needs))
        throw Error{"cannot run as user {} and group {}: {}; only root may change them", user,
                    *group_, last_error()};
}

}  // namespace hornbill
