#pragma once

#include <map>
#include <memory>
#include <string>

#include "capture/source.h"

struct bpf_program;

namespace hornbill {

// A BPF expression, compiled for each link type when its first packet comes.
class PacketFilter {
public:
    // Throws an Error if the expression is faulty.
    explicit PacketFilter(std::string expression);

    // Throws an Error if the expression means nothing for the packet's link type.
    bool accepts(const CapturedPacket& packet);

private:
    struct ProgramDeleter {
        void operator()(bpf_program* program) const;
    };
    using Program = std::unique_ptr<bpf_program, ProgramDeleter>;

    // Returns null, and libpcap's reason, on failure.
    Program compile(LinkType link, std::string& problem) const;

    std::string expression_;
    std::map<LinkType, Program> programs_;
};

}  // namespace hornbill
