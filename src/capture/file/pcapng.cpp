// draft-ietf-opsawg-pcapng.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "capture/file/framing.h"

namespace hornbill {
namespace {

namespace block_type {
constexpr std::uint32_t interface = 1, obsolete_packet = 2, simple_packet = 3, enhanced_packet = 6,
                        secrets = 10, section = 0x0a0d0d0a;
// The systemd journal, Sysdig's events, and custom blocks.
constexpr auto other_frames =
    std::to_array<std::uint32_t>({9, 0x204, 0x216, 0x221, 0xbad, 0x40000bad});
}  // namespace block_type

constexpr std::uint32_t byte_order_magic = 0x1a2b3c4d;
constexpr std::size_t block_frame_size = 12;  // the type, and the length before and after the body
constexpr std::uint32_t max_pcapng_block_size = 16U << 20U;
constexpr std::uint32_t max_secrets_block_size = 512U << 20U;
constexpr std::uint32_t tls_key_log = 0x544c534b;
constexpr std::size_t max_interfaces = 65536;

struct InterfaceBlock {
    __extension__ using Wide = __int128;

    LinkType link;
    std::uint32_t snap_length;
    std::uint64_t ticks_per_second = 1'000'000;
    std::int64_t offset_seconds = 0;

    // Kept within the years 1970 to 9999, which logs can write and timers cannot overflow.
    Time time_at(std::uint64_t ticks) const {
        constexpr Wide million = 1'000'000;
        constexpr Wide latest = (253'402'214'400 * million) - 1;
        Wide microseconds = ticks;
        if (ticks_per_second == 1'000'000'000) {
            microseconds = ticks / 1000;  // common, and spared the wide division
        } else if (ticks_per_second != million) {
            microseconds = microseconds * million / ticks_per_second;
        }
        microseconds = std::clamp<Wide>(microseconds + (offset_seconds * million), 0, latest);
        return Time{Microseconds{static_cast<std::int64_t>(microseconds)}};
    }

    // What that leaves out.
    std::uint16_t nanoseconds_at(std::uint64_t ticks) const {
        constexpr std::uint64_t billion = 1'000'000'000;
        if (ticks_per_second == 1'000'000) return 0;
        if (ticks_per_second == billion) return static_cast<std::uint16_t>(ticks % 1000);
        return static_cast<std::uint16_t>(Wide{ticks} * billion / ticks_per_second % 1000);
    }
};

// Section 4.2: a power of two if the high bit is set, or else of ten.
std::uint64_t ticks_per_second_of(std::uint8_t resolution) {
    const bool binary = resolution >= 0x80;
    const unsigned exponent = resolution & 0x7fU;
    if (exponent > (binary ? 63 : 19))
        throw Error{"an interface has an impossible time resolution"};
    std::uint64_t ticks = 1;
    for (unsigned i = 0; i < exponent; ++i) ticks *= binary ? 2 : 10;
    return ticks;
}

// Its functions throw an Error at damage, and `frame` turns that into its result.
class PcapngFraming final : public Framing {
public:
    Progress frame(Bytes bytes, std::vector<CapturedPacket>& packets, std::size_t most) override {
        std::size_t used = 0, others = 0, needed = block_frame_size;
        has_context_ = false;
        try {
            while (packets.size() < most && bytes.size() - used >= block_frame_size) {
                const Bytes rest = after(bytes, used);
                const std::size_t size = block_size(rest);
                const bool is_other = is_other_frame(rest);
                const bool precedes_packets = is_other || is_wanted_secrets(rest);
                has_context_ = has_context_ || precedes_packets;
                if (size > rest.size() || (precedes_packets && !packets.empty())) {
                    needed = size;
                    break;
                }
                if (is_other) ++others;
                read_block(first(rest, size), packets);
                used += size;
            }
        } catch (const Error& damage) {
            return {used, 0, damage.what(), has_context_, others, take_secrets()};
        }
        return {used, needed, {}, has_context_, others, take_secrets()};
    }

    bool can_hold_secrets() const override { return true; }
    void skip_secrets() override { wants_secrets_ = false; }

    // Statistics and names may follow them.
    bool ends_with_secrets(const OpenFile& file) const override {
        const auto number_at = [&](std::uint64_t offset) {
            std::array<char, 4> bytes{};
            return FileCursor{{bytes.data(), file.read_at(offset, bytes)}, big_endian_}.u32();
        };
        std::uint64_t end = file.size().value_or(0);
        for (int blocks = 0; blocks < 16 && end >= block_frame_size; ++blocks) {
            const std::uint32_t size = number_at(end - 4);
            if (size < block_frame_size || size > end) return false;
            end -= size;
            const std::uint32_t type = number_at(end);
            if (type == block_type::secrets) return true;
            if (type == block_type::enhanced_packet) return false;
        }
        return false;
    }

    // Each block ends with its length, as it begins.
    bool may_start_records(Bytes bytes) const override {
        constexpr std::size_t blocks = 4;
        for (std::size_t count = 0; count < blocks; ++count) {
            FileCursor in{bytes, big_endian_};
            const std::uint32_t type = in.u32();
            const std::uint32_t size = in.u32();
            if (in.overrun() || size > bytes.size()) return count > 0;
            if (type > UINT8_MAX || size < block_frame_size || size % 4 != 0 ||
                bytes.substr(4, 4) != bytes.substr(size - 4, 4))
                return false;
            bytes.remove_prefix(size);
        }
        return true;
    }

    std::unique_ptr<Framing> clone() const override {
        return std::make_unique<PcapngFraming>(*this);
    }
    void note_skipped(Time latest) override { latest_time_ = latest; }

private:
    bool is_other_frame(Bytes block) const {
        const std::uint32_t type = FileCursor{block, big_endian_}.u32();
        return type > block_type::enhanced_packet &&
               std::ranges::count(block_type::other_frames, type) > 0;
    }
    bool is_wanted_secrets(Bytes block) const {
        return FileCursor{block, big_endian_}.u32() == block_type::secrets && wants_secrets_;
    }
    std::string take_secrets() { return std::exchange(secrets_, {}); }

    std::size_t block_size(Bytes block) {
        // A section's type reads the same in both byte orders, and its magic tells which holds.
        if (Cursor{block}.le32() == block_type::section)
            big_endian_ = Cursor{after(block, 8)}.be32() == byte_order_magic;
        const std::uint32_t size = FileCursor{after(block, 4), big_endian_}.u32();
        if (size < block_frame_size || size % 4 != 0 ||
            (size > max_pcapng_block_size &&
             (size > max_secrets_block_size ||
              FileCursor{block, big_endian_}.u32() != block_type::secrets)))
            throw Error{"a block claims {} bytes, which is not a multiple of 4 from {} to {}", size,
                        block_frame_size, max_pcapng_block_size};
        return size;
    }

    void read_block(Bytes block, std::vector<CapturedPacket>& packets) {
        if (block.substr(4, 4) != last(block, 4)) throw Error{"a block's two lengths differ"};
        const FileCursor body{block.substr(8, block.size() - block_frame_size), big_endian_};
        const std::uint32_t type = FileCursor{block, big_endian_}.u32();
        has_context_ = has_context_ || type == block_type::simple_packet ||
                       type == block_type::interface || type == block_type::section;
        switch (type) {
            case block_type::enhanced_packet:
            case block_type::obsolete_packet: packets.push_back(read_packet(body, type)); break;
            case block_type::simple_packet: packets.push_back(read_simple_packet(body)); break;
            case block_type::interface: read_interface(body); break;
            case block_type::section: read_section(body); break;
            case block_type::secrets: read_secrets(body); break;
            default: break;  // names, statistics and the like
        }
    }

    // Section 4.7. A wrong length is no reason to give up the packets.
    void read_secrets(FileCursor body) {
        if (!wants_secrets_ || body.u32() != tls_key_log) return;
        const std::uint32_t size = body.u32();
        secrets_ += first(body.rest(), size);
        secrets_ += '\n';
    }

    void read_section(FileCursor body) {
        if (body.u32() != byte_order_magic) throw Error{"a section has no byte order magic"};
        const std::uint16_t version = body.u16();
        if (version != 1)
            throw Error{"a section is of pcapng version {}, and only 1 is known", version};
        interfaces_.clear();
    }

    void read_interface(FileCursor body) {
        constexpr std::uint16_t end_of_options = 0, if_tsresol = 9, if_tsoffset = 14;
        if (interfaces_.size() == max_interfaces)
            throw Error{"a section has more than {} interfaces", max_interfaces};
        const auto link = static_cast<LinkType>(body.u16());
        body.skip(2);
        InterfaceBlock interface{.link = link, .snap_length = body.u32()};
        while (!body.empty()) {
            const std::uint16_t code = body.u16();
            if (code == end_of_options) break;
            const std::size_t size = body.u16();
            FileCursor value{body.take((size + 3) / 4 * 4), big_endian_};
            if (code == if_tsresol) interface.ticks_per_second = ticks_per_second_of(value.u8());
            if (code == if_tsoffset)
                interface.offset_seconds = static_cast<std::int64_t>(value.u64());
        }
        if (body.overrun()) throw Error{"an interface's description is longer than its block"};
        interfaces_.push_back(interface);
    }

    CapturedPacket read_packet(FileCursor body, std::uint32_t type) {
        const bool obsolete = type == block_type::obsolete_packet;
        const InterfaceBlock& interface = interface_numbered(obsolete ? body.u16() : body.u32());
        if (obsolete) body.skip(2);
        const std::uint64_t high_ticks = body.u32();
        const std::uint64_t ticks = high_ticks << 32U | body.u32();
        latest_time_ = interface.time_at(ticks);
        const std::uint32_t size = body.u32();
        const std::uint32_t wire_size = body.u32();
        CapturedPacket packet = take_packet(body, size, wire_size, interface);
        packet.nanoseconds = interface.nanoseconds_at(ticks);
        return packet;
    }

    // It has no time of its own, and takes that of the packet before it.
    CapturedPacket read_simple_packet(FileCursor body) const {
        const InterfaceBlock& interface = interface_numbered(0);
        const std::uint32_t wire_size = body.u32();
        const std::uint32_t size =
            interface.snap_length == 0 ? wire_size : std::min(wire_size, interface.snap_length);
        return take_packet(body, size, wire_size, interface);
    }

    CapturedPacket take_packet(Cursor& body, std::uint32_t size, std::uint32_t wire_size,
                               const InterfaceBlock& interface) const {
        const Bytes bytes = body.take(size);
        if (body.overrun()) throw Error{"a packet claims {} bytes, more than its block has", size};
        return {bytes, latest_time_, std::max(size, wire_size), interface.link};
    }

    const InterfaceBlock& interface_numbered(std::uint32_t number) const {
        if (number >= interfaces_.size())
            throw Error{"a packet is from interface {}, which is not described", number};
        return interfaces_[number];
    }

    bool big_endian_ = false, has_context_ = false, wants_secrets_ = true;
    std::string secrets_;
    std::vector<InterfaceBlock> interfaces_;
    Time latest_time_;
};

}  // namespace

std::unique_ptr<Framing> recognize_pcapng(Bytes start) {
    if (Cursor{start}.le32() != block_type::section) return nullptr;
    return std::make_unique<PcapngFraming>();
}

}  // namespace hornbill
