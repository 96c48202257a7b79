#pragma once

#include "output/sinks/log_sink.h"
#include "output/sinks/reader_link.h"

namespace hornbill {

// Lines into a socket or a pipe.
class ReaderSink final : public LogSink {
public:
    ReaderSink(std::string path, ReaderLink::Kind kind, bool must_connect)
        : link_{std::move(path), kind} {
        link_.open(must_connect);
    }

    std::size_t offer(Bytes lines) override;

private:
    ReaderLink link_;
};

}  // namespace hornbill
