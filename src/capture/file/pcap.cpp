// draft-ietf-opsawg-pcap.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <utility>

#include "capture/file/framing.h"

namespace hornbill {
namespace {

struct PcapVariant {
    std::uint32_t magic;
    bool nanoseconds;
    std::size_t record_header_size;
};

constexpr auto pcap_variants = std::to_array<PcapVariant>({
    {0xa1b2c3d4, false, 16},
    {0xa1b23c4d, true, 16},
    {0xa1b2cd34, false, 24},  // "modified": it adds the interface, protocol and packet type
});

// Twice the largest segment that Linux offloads. The file's own snap length is often wrong.
constexpr std::uint32_t max_pcap_packet_size = 1U << 20U;

class PcapFraming final : public Framing {
public:
    PcapFraming(const PcapVariant& variant, bool big_endian, LinkType link)
        : variant_{variant}, big_endian_{big_endian}, link_{link} {}

    Progress frame(Bytes bytes, std::vector<CapturedPacket>& packets, std::size_t most) override {
        const std::size_t header_size = variant_.record_header_size;
        std::size_t used = std::exchange(at_start_, false) ? capture_header_size : 0;
        for (std::size_t count = packets.size(); count < most; ++count) {
            const Bytes rest = after(bytes, used);
            if (rest.size() < header_size) break;
            FileCursor in{first(rest, 16), big_endian_};
            const Seconds seconds{in.u32()};  // unsigned, so good until 2106
            const std::uint32_t fraction = in.u32();
            const std::uint32_t size = in.u32();
            const std::uint32_t wire_size = in.u32();
            if (size > max_pcap_packet_size)
                return {used, 0,
                        fmt::format("a packet claims {} bytes, and the limit is {}", size,
                                    max_pcap_packet_size)};
            if (size > rest.size() - header_size) return {used, header_size + size};

            CapturedPacket& packet = packets.emplace_back();
            packet.bytes = first(after(rest, header_size), size);
            packet.time =
                Time{seconds + Microseconds{variant_.nanoseconds ? fraction / 1000 : fraction}};
            if (variant_.nanoseconds)
                packet.nanoseconds = static_cast<std::uint16_t>(fraction % 1000);
            packet.wire_size = std::max(size, wire_size);
            packet.link = link_;
            used += header_size + size;
        }
        return {used, header_size};
    }

    // Each header must lead to another, of about the same time.
    bool may_start_records(Bytes bytes) const override {
        constexpr std::int64_t records = 8, a_year = 31'622'400;
        std::optional<std::int64_t> before;
        for (std::int64_t count = 0; count < records; ++count) {
            if (bytes.size() < variant_.record_header_size) return count > 1;
            FileCursor in{bytes, big_endian_};
            const std::int64_t seconds = in.u32();
            const std::uint32_t fraction = in.u32();
            const std::uint32_t size = in.u32();
            const std::uint32_t wire_size = in.u32();
            if (fraction >= (variant_.nanoseconds ? 1'000'000'000 : 1'000'000) || size < 14 ||
                size > wire_size || wire_size > max_pcap_packet_size ||
                std::abs(seconds - before.value_or(seconds)) > a_year)
                return false;
            before = seconds;
            bytes = after(bytes, variant_.record_header_size + size);
        }
        return true;
    }

    std::unique_ptr<Framing> clone() const override { return std::make_unique<PcapFraming>(*this); }

private:
    PcapVariant variant_;
    bool big_endian_;
    LinkType link_;
    bool at_start_ = true;
};

}  // namespace

std::unique_ptr<Framing> recognize_pcap(Bytes start) {
    for (const bool big_endian : {false, true}) {
        FileCursor in{start, big_endian};
        const auto* variant = std::ranges::find(pcap_variants, in.u32(), &PcapVariant::magic);
        in.skip(16);
        // The upper half tells of a frame check sequence, which IP's own length leaves out anyway.
        const auto link = static_cast<LinkType>(in.u32() & 0xffffU);
        if (variant != pcap_variants.end())
            return std::make_unique<PcapFraming>(*variant, big_endian, link);
    }
    return nullptr;
}

}  // namespace hornbill
