// Where an output's lines go. Each `filetype` is a file here, and a row in log_destination.cpp.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/row.h"
#include "output/sinks/log_sink.h"

namespace hornbill {

// The run of a capture `must_connect`: a socket without a reader is then an Error. For a sensor,
// each offer tries.
struct LogDestination {
    std::string path;  // or what stands for one in messages
    std::function<std::unique_ptr<LogSink>(bool must_connect)> open;
    // Touches nothing, and throws the Error that opening would, as far as that can be told.
    std::function<void(bool must_connect)> check{};
    bool is_emptied = false;  // by opening
    std::string channel{};    // tells apart those with one path
    std::string prefix{};     // for each line
    std::string label{};      // for counters, if not the last part of the path
    std::string host{};       // for its records, unless `sensor-name` is given
    // For confinement: the file that is written, up to any part that the time decides.
    std::string file{};
    bool looks_up_name = false;  // of a host
};

struct SinkType {
    SettingRows settings;
    LogDestination (*configure)(const Setting& entry, const std::string& directory,
                                const std::string& name);
};

extern const SinkType file_sink, stream_socket_sink, datagram_socket_sink, syslog_sink, redis_sink;

// From an output's entry. If it `is_threaded`, a file's name gets the number of its one writer.
LogDestination read_destination(const Setting& entry, const std::string& directory,
                                std::string_view usual_name, bool is_threaded = false);
std::vector<SettingRow> rows_of_destinations();

// Takes each line without its end. The text lasts only for the call.
using LineReceiver = std::function<void(std::string_view line)>;
LogDestination in_memory(LineReceiver receiver);

}  // namespace hornbill
