#pragma once

#include <map>
#include <memory>
#include <string>

#include "capture/source.h"

struct bpf_program;

namespace hornbill {

struct BpfInstruction {
    std::uint16_t operation;
    std::uint8_t if_true, if_false;
    std::uint32_t operand;
};

// A BPF expression, compiled for each link type when its first packet comes.
class PacketFilter {
public:
    // Throws an Error if the expression is faulty.
    explicit PacketFilter(std::string expression);

    // These throw an Error if the expression means nothing for the link type.
    bool accepts(const CapturedPacket& packet);
    std::vector<BpfInstruction> instructions_for(LinkType link);

private:
    struct ProgramDeleter {
        void operator()(bpf_program* program) const;
    };
    using Program = std::unique_ptr<bpf_program, ProgramDeleter>;

    const bpf_program& program_for(LinkType link);
    // Returns null, and libpcap's reason, on failure.
    Program compile(LinkType link, std::string& problem) const;

    std::string expression_;
    std::map<LinkType, Program> programs_;
};

}  // namespace hornbill
