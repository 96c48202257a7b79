#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "config/row.h"

namespace hornbill {

// How the process behaves towards the system.
struct ServiceSettings {
    explicit ServiceSettings(const Setting& config);

    std::string socket_path() const;

    std::string user, group;
    std::string pid_file;
    std::string daemon_directory;
    std::optional<mode_t> umask;
    Toggle has_socket = Toggle::automatic;
    std::string socket_name;
    std::string metrics_address;  // empty for none
    bool forbids_processes = false;
    std::optional<Toggle> is_confined;
    std::vector<std::string> readable, writable;  // besides what the run names
};

extern const SettingRows service_rows;

}  // namespace hornbill
