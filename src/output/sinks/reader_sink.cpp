#include "output/sinks/reader_sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "output/sinks/log_destination.h"

namespace hornbill {
namespace {

template <ReaderLink::Kind kind>
LogDestination to_socket(const Setting& /*entry*/, const std::string& directory,
                         const std::string& name) {
    const std::string path = std::filesystem::path{directory} / name;
    return {path,
            [path](bool must_connect) {
                return std::make_unique<ReaderSink>(path, kind, must_connect);
            },
            [path](bool must_connect) {
                if (must_connect && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0)
                    throw Error{"cannot write to the socket {}: {}", path, last_error()};
            }};
}

}  // namespace

std::size_t ReaderSink::offer(Bytes lines) {
    link_.connect();
    const std::size_t sent =
        link_.send(link_.is_stream() ? lines : first(lines, lines.find('\n') + 1));
    if (sent == 0) link_.pause();
    return sent;
}

constinit const SinkType stream_socket_sink{{}, to_socket<ReaderLink::Kind::stream>};
constinit const SinkType datagram_socket_sink{{}, to_socket<ReaderLink::Kind::datagrams>};

}  // namespace hornbill
