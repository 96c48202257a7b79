#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace hornbill {

// Whom the process runs as once its sockets are open: the section `run-as`.
class Account {
public:
    // What is still needed afterwards.
    struct Needs {
        bool verdicts = false;    // CAP_NET_ADMIN
        bool priorities = false;  // CAP_SYS_NICE
        bool sockets = false;     // CAP_NET_RAW, for an interface that comes back
        bool buffers = false;     // CAP_NET_ADMIN, for their size
    };

    // The one that the process has.
    Account() = default;
    // Either may be empty, or a number. Throws an Error for an unknown one.
    Account(const std::string& user, const std::string& group);

    // For what root has made on the account's behalf.
    void give(const std::string& path) const;
    // Makes the directory, if it is missing, and gives it.
    void make_directory(const std::string& path, std::string_view purpose) const;

    // For good. The process must have one thread.
    void assume(Needs needs) const;

private:
    std::optional<uid_t> user_;
    std::optional<gid_t> group_;
};

}  // namespace hornbill
