#include "output/sinks/log_destination.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"

namespace hornbill {
namespace {

class MemorySink final : public LogSink {
public:
    explicit MemorySink(LineReceiver receiver) : receiver_{std::move(receiver)} {}

    std::size_t offer(Bytes lines) override {
        const Bytes line = cut(lines, '\n').before;
        receiver_(line);
        return std::min(line.size() + 1, lines.size());
    }

private:
    LineReceiver receiver_;
};

constexpr SinkType null_sink{
    {}, [](const Setting& entry, const std::string& directory, const std::string&) {
        return file_sink.configure(entry, directory, "/dev/null");
    }};

constexpr auto sink_types = std::to_array<Spelling<const SinkType*>>({
    {"regular", &file_sink},
    {"file", &file_sink},
    {"unix_stream", &stream_socket_sink},
    {"unix_dgram", &datagram_socket_sink},
    {"syslog", &syslog_sink},
    {"nullsink", &null_sink},
    {"redis", &redis_sink},
});

struct LogOptions {
    const SinkType* sink;
    std::string name, prefix;
};

constexpr auto log_rows = table_of<LogOptions>({
    {"filetype", as::choice<&LogOptions::sink, sink_types>, "regular", "Where the lines go"},
    {"filename", as::text<&LogOptions::name>, "",
     "The file or socket, if not the usual; a file's may have strftime's conversions"},
    {"prefix", as::text<&LogOptions::prefix>, "", "Text before each line"},
    {"buffer-size", as::no_effect, "", "Lines are written in batches, without delay"},
});

// eve.json becomes eve.1.json. A device keeps its name.
std::string with_thread_number(std::filesystem::path name) {
    if (name.native().starts_with("/dev/") && !name.native().starts_with("/dev/shm/")) return name;
    return name.replace_extension(".1" + name.extension().native());
}

}  // namespace

LogDestination read_destination(const Setting& entry, const std::string& directory,
                                std::string_view usual_name, bool is_threaded) {
    const LogOptions options = log_rows.read(entry);
    std::string name = options.name.empty() ? std::string{usual_name} : options.name;
    if (is_threaded && options.sink == &file_sink) name = with_thread_number(name);
    LogDestination destination = options.sink->configure(entry, directory, name);
    destination.prefix = options.prefix;
    return destination;
}

std::vector<SettingRow> rows_of_destinations() {
    std::vector<SettingRow> rows{log_rows.rows.begin(), log_rows.rows.end()};
    for (const auto& [name, type] : sink_types)
        for (const SettingRow& row : type->settings)
            if (std::ranges::count(rows, row.path, &SettingRow::path) == 0) rows.push_back(row);
    return rows;
}

LogDestination in_memory(LineReceiver receiver) {
    return {"memory", [receiver = std::move(receiver)](bool) {
                return std::make_unique<MemorySink>(receiver);
            }};
}

}  // namespace hornbill
