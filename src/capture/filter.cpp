#include "capture/filter.h"

#include <pcap/pcap.h>

#include <array>
#include <cstdio>

#include "base/error.h"

namespace hornbill {
namespace {

constexpr int filter_snap_length = 262144;

}  // namespace

void refuse_filter(std::string_view expression, std::string_view problem) {
    throw Error{"faulty BPF filter \"{}\": {}", expression, problem};
}

PacketFilter::PacketFilter(std::string expression) : expression_{std::move(expression)} {
    // Between them, these link types have every word of the language.
    std::string problem;
    for (const LinkType link : {LinkType::radiotap, LinkType::linux_cooked_v2})
        if (compile(link, problem)) return;
    compile_for_socket(expression_, LinkType::ethernet);
}

const bpf_program& PacketFilter::program_for(LinkType link) {
    Program& program = programs_[link];
    if (!program) {
        std::string problem;
        program = compile(link, problem);
        if (!program)
            throw Error{"the BPF filter \"{}\" does not suit link type {}: {}", expression_,
                        name_of(link), problem};
    }
    return *program;
}

bool PacketFilter::accepts(const CapturedPacket& packet) {
    const pcap_pkthdr header{
        .ts{}, .caplen = static_cast<std::uint32_t>(packet.bytes.size()), .len = packet.wire_size};
    return pcap_offline_filter(&program_for(packet.link), &header,
                               as_octets(packet.bytes.data())) != 0;
}

// Compiles for an empty capture in memory. With pcap_open_dead, libpcap would take the link type
// for one of its own numbers, and know only this system's address families.
PacketFilter::Program PacketFilter::compile(LinkType link, std::string& problem) const {
    pcap_file_header header{.magic = 0xa1b2c3d4,
                            .version_major = PCAP_VERSION_MAJOR,
                            .version_minor = PCAP_VERSION_MINOR,
                            .snaplen = filter_snap_length,
                            .linktype = static_cast<std::uint32_t>(link)};
    std::FILE* file = fmemopen(&header, sizeof header, "r");
    if (file == nullptr) throw std::bad_alloc{};
    std::array<char, PCAP_ERRBUF_SIZE> message{};
    const std::unique_ptr<pcap_t, decltype(&pcap_close)> capture{
        pcap_fopen_offline(file, message.data()), pcap_close};
    if (!capture) {
        static_cast<void>(std::fclose(file));
        problem = message.data();
        return nullptr;
    }
    return compile(capture.get(), expression_, problem);
}

PacketFilter::Program PacketFilter::compile(pcap* handle, const std::string& expression,
                                            std::string& problem) {
    Program program{new bpf_program{}};
    if (pcap_compile(handle, program.get(), expression.c_str(), 1, filter_netmask) == 0)
        return program;
    problem = pcap_geterr(handle);
    return nullptr;
}

std::vector<BpfInstruction> PacketFilter::compile_for_socket(const std::string& expression,
                                                             LinkType link) {
    const std::unique_ptr<pcap_t, decltype(&pcap_close)> handle{
        pcap_open_dead(link == LinkType::raw ? DLT_RAW : static_cast<int>(link),
                       filter_snap_length),
        pcap_close};
    if (!handle) throw std::bad_alloc{};
    return compile_for_socket(expression, handle.get());
}

std::vector<BpfInstruction> PacketFilter::compile_for_socket(const std::string& expression,
                                                             pcap* capture) {
    std::string problem;
    const Program program = compile(capture, expression, problem);
    if (!program) refuse_filter(expression, problem);
    std::vector<BpfInstruction> instructions;
    for (const bpf_insn& each : std::span{program->bf_insns, program->bf_len})
        instructions.push_back({each.code, each.jt, each.jf, each.k});
    return instructions;
}

void PacketFilter::ProgramDeleter::operator()(bpf_program* program) const {
    pcap_freecode(program);
    delete program;
}

}  // namespace hornbill
