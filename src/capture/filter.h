#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "capture/source.h"

struct bpf_program;
struct pcap;

namespace hornbill {

struct BpfInstruction {
    std::uint16_t operation;
    std::uint8_t if_true, if_false;
    std::uint32_t operand;
};

// libpcap refuses `ip broadcast` without one. With this, it means 255.255.255.255 and 0.0.0.0.
inline constexpr std::uint32_t filter_netmask = 0;

[[noreturn]] void refuse_filter(std::string_view expression, std::string_view problem);

// A BPF expression, compiled for each link type when its first packet comes.
class PacketFilter {
public:
    // Throws an Error if the expression is faulty.
    explicit PacketFilter(std::string expression);

    // Throws an Error if the expression means nothing for the link type.
    bool accepts(const CapturedPacket& packet);

    // These make a program for the kernel, or throw an Error. Unlike a file's, it may ask about the
    // packet, as `inbound` does. Only for an open capture does `vlan` ask for the tag that Linux
    // has taken off.
    static std::vector<BpfInstruction> compile_for_socket(const std::string& expression,
                                                          LinkType link);
    static std::vector<BpfInstruction> compile_for_socket(const std::string& expression,
                                                          pcap* capture);

private:
    struct ProgramDeleter {
        void operator()(bpf_program* program) const;
    };
    using Program = std::unique_ptr<bpf_program, ProgramDeleter>;

    const bpf_program& program_for(LinkType link);
    // These return null, and libpcap's reason, on failure.
    Program compile(LinkType link, std::string& problem) const;
    static Program compile(pcap* handle, const std::string& expression, std::string& problem);

    std::string expression_;
    std::map<LinkType, Program> programs_;
};

}  // namespace hornbill
