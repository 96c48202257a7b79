// Targets below the protocols, and the whole engine.
#include "app/protocols.h"
#include "base/error.h"
#include "base/file.h"
#include "capture/file/framing.h"
#include "checks.h"
#include "config/config.h"
#include "decode/checksum.h"
#include "engine/engine.h"
#include "rules/rule_builder.h"
#include "rules/rule_parser.h"
#include "stream/reassembler.h"
#include "targets.h"
#include "testing/fuzz_input.h"

namespace hornbill::fuzz {
namespace {

// The packets of a capture that arrives `step` bytes at a time, end to end.
std::string packets_in(Bytes capture, std::size_t step) {
    const Guarded header{first(capture, capture_header_size)};
    std::unique_ptr<Framing> framing = recognize_pcap(header.view());
    if (!framing) framing = recognize_pcapng(header.view());
    if (!framing || capture.size() < capture_header_size) return "";

    std::string found;
    for (std::size_t size = std::max(step, capture_header_size);;) {
        const Guarded block{first(capture, size)};
        std::vector<CapturedPacket> packets;
        const Framing::Progress progress = framing->frame(block.view(), packets, Pace{}.packets);
        found += progress.secrets;
        for (const CapturedPacket& packet : packets)
            found += fmt::format("{} {}\n", packet.time.time_since_epoch().count(), packet.bytes);
        if (!progress.damage.empty() || (progress.used == 0 && size >= capture.size()))
            return found;
        require(progress.used > 0 || progress.needed > size, "framing neither goes on nor waits");
        capture = after(capture, progress.used);
        size = std::max(step, progress.needed);
    }
}

void frame_capture(Bytes input) {
    const WorkMeter work;
    require(packets_in(input, input.size()) == packets_in(input, 1),
            "the packets depend on how much is read at a time");
    work.require_proportion_to(input.size());
}

// Each piece after the first is a packet. Its tag gives the link type and the time since the last.
class PieceSource final : public Source {
public:
    explicit PieceSource(std::span<const FuzzPiece> pieces) : rest_{pieces.subspan(1)} {}

    bool fill(Block& block) override {
        using enum LinkType;
        constexpr std::array links{ethernet,   null,       ppp,   ppp_serial,     pppoe, raw,
                                   cisco_hdlc, ieee802_11, loop,  linux_cooked,   prism, radiotap,
                                   avs,        ppi,        nflog, linux_cooked_v2};
        constexpr std::array<std::int64_t, 16> delays{0, 0, 0,  0,  0,   0,     0,  0,
                                                      1, 5, 31, 61, 700, 90000, -1, -700};
        block.packets.clear();
        if (rest_.empty()) return false;
        const FuzzPiece& piece = rest_.front();
        rest_ = rest_.subspan(1);
        packet_ = Guarded{piece.bytes};
        now_ += Microseconds{1000} + Seconds{delays[piece.tag >> 4U]};
        block.packets.push_back({packet_.view(), now_,
                                 static_cast<std::uint32_t>(piece.bytes.size()),
                                 links[piece.tag & 15U]});
        return true;
    }

private:
    std::span<const FuzzPiece> rest_;
    Guarded packet_{""};
    Time now_ = std::chrono::sys_days{std::chrono::year{2024} / 1 / 1};
};

Target make_decode_target() {
    Variables variables;
    const auto settings = std::make_shared<DecoderSettings>(Setting{}, variables);
    return [settings](Bytes input) {
        const WorkMeter work;
        const std::vector<FuzzPiece> pieces = pieces_of(input);
        constexpr std::array policies{"bsd", "bsd-right", "linux", "solaris", "windows", "vista"};
        const Config config{
            fmt::format("{{defrag: {{trackers: 4, max-frags: 64}}, host-os-policy: {{{}: "
                        "[0.0.0.0/0, '::/0']}}}}",
                        policies[pieces.front().tag % policies.size()])};
        Splitter splitter{*settings, read_defrag_settings(config.root())};
        PieceSource source{pieces};
        for (Block block; source.fill(block);) {
            const CapturedPacket& captured = block.packets.front();
            const Layer wire{.bytes = captured.bytes, .time = captured.time, .link = captured.link};
            std::pmr::monotonic_buffer_resource storage;
            for (const SteeredLayer& steered : splitter.split(wire, storage)) {
                touch(steered.layer.bytes);
                const Packet packet = decode(steered.layer, *settings);
                touch(packet.payload);
                if (packet.is_tcp() || packet.is_udp()) transport_checksum(packet);
                if (is_icmp_error(packet)) quoted_endpoints(packet);
            }
        }
        work.require_proportion_to(input.size());
    };
}

// Every segment has the same byte at the same offset, so whichever wins, the stream is known.
void reassemble(Bytes input) {
    const auto stretch = [](std::uint64_t offset, std::size_t size) {
        std::string bytes(size, '\0');
        for (char& byte : bytes) byte = static_cast<char>(offset++ % 251);
        return bytes;
    };
    const WorkMeter work;
    CountedMemory memory;
    Reassembler stream{memory};
    Cursor in{input};
    const auto policy = static_cast<HostPolicy>(in.u8() % (static_cast<int>(HostPolicy::last) + 1));
    while (in.remaining() >= 4) {
        const unsigned action = in.u8() % 16U;
        const std::uint64_t offset =
            std::max<std::uint64_t>(stream.end(), 512) - 512 + in.le16() % 2048U;
        const std::string bytes = stretch(offset, in.u8() + 1U);
        if (action == 0) {
            stream.give_up_before(offset);
        } else if (action == 1) {
            stream.release_before(std::min(offset, stream.end()));
        } else if (action == 2) {
            std::string overlaid = bytes;
            stream.overlay(offset, overlaid);
            require(overlaid == bytes, "bytes are laid over the wrong place");
        } else {
            require(!stream.insert(offset, Guarded{bytes}.view(), policy).differed,
                    "equal bytes are said to differ");
        }
    }
    std::uint64_t end = 0;
    for (const Reassembler::Run& run : stream.runs()) {
        require(run.offset >= end && run.end() <= stream.end(), "the runs are out of order");
        require(run.bytes.view() == stretch(run.offset, run.bytes.size()), "a run has wrong bytes");
        end = run.end();
    }
    require(memory.peak() <= 4096 + 512 * input.size(), "memory is out of proportion to the input");
    work.require_proportion_to(input.size());
}

constexpr std::string_view engine_yaml = R"(
vars:
  address-groups: {HOME_NET: "[10.0.0.0/8]", EXTERNAL_NET: "!$HOME_NET"}
  port-groups: {HTTP_PORTS: "[80,8080]"}
flow: {hash-size: 16, prealloc: 0}
stream: {checksum-validation: no}
app-layer.protocols: {pgsql: {enabled: yes}}
outputs:
  - eve-log:
      enabled: yes
      community-id: yes
      ethernet: yes
      xff: {enabled: yes}
      types: [alert: {payload: yes, payload-printable: yes, packet: yes, http-body: yes,
                      tagged-packets: yes, verdict: yes},
              anomaly: {types: {decode: yes, stream: yes}}, frame: {}, files: {}, drop: {}, flow: {},
              netflow: {}, http: {}, http2: {}, dns: {}, tls: {}, smtp: {}, ftp: {}, smb: {}, ssh: {}]
)";

Config engine_config(std::uint8_t setup) {
    Config config{engine_yaml};
    if ((setup & FuzzPiece::midstream) != 0) {
        config.set("stream.midstream=yes");
        config.set("stream.async-oneside=yes");
    }
    if ((setup & FuzzPiece::ips) != 0) config.set("stream.inline=yes");
    if ((setup & FuzzPiece::low_limits) != 0) {
        config.set("stream.reassembly.depth=300");
        config.set("stream.reassembly.memcap=4096");
        config.set("flow.memcap=4096");
    }
    return config;
}

std::shared_ptr<const Ruleset> compile_rules(Bytes text, const Setting& config,
                                             const Settings& settings) {
    LoadedRules loaded;
    loaded.context = std::make_unique<RuleContext>(RuleSettings{config}, settings.protocols);
    for (const Line& line : content_lines(text)) try {
            std::ranges::move(parse_rule(Guarded{line.text}.view(), *loaded.context),
                              std::back_inserter(loaded.rules));
        } catch (const Error&) {
            continue;
        } catch (const RuleSkipped&) {
            continue;
        }
    return std::make_shared<const Ruleset>(std::move(loaded), Ruleset::Options{});
}

// The first piece has the rules. It is a rehearsal without a rejecter, so nothing leaves memory.
void run_engine(Bytes input) {
    const WorkMeter work;
    const std::vector<FuzzPiece> pieces = pieces_of(input);
    const Config config = engine_config(pieces.front().tag);
    const Settings settings{config.root(), all_protocols(), {}};
    std::shared_ptr<const Ruleset> rules;
    try {
        rules = compile_rules(pieces.front().bytes, config.root(), settings);
    } catch (const Error&) {
        return;
    }
    PieceSource source{pieces};
    const auto onlooker = [](const LogDestination&) -> LineReceiver {
        return [](Bytes line) { require_json_lines(fmt::format("{}\n", line)); };
    };
    Messages unheard;
    Engine{settings,
           {.rules = rules, .sources = {&source}, .is_rehearsal = true, .onlooker = onlooker},
           unheard}
        .run();
    work.require_proportion_to(input.size());
}

}  // namespace

void add_packet_targets(Targets& targets) {
    targets["capture"] = [] { return frame_capture; };
    targets["decode"] = make_decode_target;
    targets["reassembly"] = [] { return reassemble; };
    targets["engine"] = [] { return run_engine; };
}

}  // namespace hornbill::fuzz
