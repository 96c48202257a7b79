// TCP, UDP, SCTP and ESP.
#include "decode/headers.h"

namespace hornbill {
namespace {

// Reads the options of one segment. Of two of a kind, the first counts.
class TcpOptionReader {
public:
    explicit TcpOptionReader(Packet& packet) : packet_{packet} {}

    [[gnu::noinline]] void read_all(Bytes options) {
        constexpr std::uint8_t end_of_list = 0, no_operation = 1;
        for (Cursor in{options}; in.remaining() >= 2;) {
            const std::uint8_t kind = in.u8();
            if (kind == end_of_list) return;
            if (kind == no_operation) continue;
            const std::uint8_t size = in.u8();
            if (size < 2 || size - 2U > in.remaining()) {
                mark_invalid(packet_, "tcp.opt_invalid_len");
                return;
            }
            read(kind, Cursor{in.take(size - 2U)});
        }
    }

private:
    enum Kind : std::uint8_t {
        mss = 2,
        window_scale = 3,
        sack_permitted = 4,
        sack = 5,
        timestamps = 8,
        md5 = 19,
        authentication = 29,
        fast_open = 34,
        experiment_1 = 253,
        experiment_2 = 254,
    };

    void read(std::uint8_t kind, Cursor value) {
        TcpFields& tcp = packet_.tcp;
        const std::size_t size = value.remaining();
        switch (kind) {
            case mss:
                if (admit(size == 2, tcp.mss.has_value())) tcp.mss = value.be16();
                break;
            case window_scale:
                if (admit(size == 1, tcp.window_scale.has_value()))
                    tcp.window_scale = usable_shift(value.u8());
                break;
            case sack_permitted:
                if (admit(size == 0, tcp.sack_permitted)) tcp.sack_permitted = true;
                break;
            case sack:
                if (size > 0 && admit(size % 8 == 0, has_sack_)) has_sack_ = true;
                break;
            case timestamps:
                if (admit(size == 8, tcp.timestamps.has_value()))
                    tcp.timestamps = {value.be32(), value.be32()};
                break;
            case fast_open:  // RFC 7413, section 4.1.1
                if (admit(size % 2 == 0 && size <= 16, tcp.fast_open)) tcp.fast_open = true;
                break;
            case experiment_1:
            case experiment_2: read_experiment(value); break;
            case md5: note_signature(size == 16); break;
            case authentication: note_signature(size >= 2); break;
            default: break;
        }
    }

    // Fast Open was experiment 0xf989 (RFC 6994) before it had a kind of its own.
    void read_experiment(Cursor value) {
        const bool right_size = value.remaining() == 2 || value.remaining() == 10;
        if (right_size && value.be16() != 0xf989) return;
        if (admit(right_size, packet_.tcp.fast_open)) packet_.tcp.fast_open = true;
    }

    void note_signature(bool right_size) {
        if (right_size) {
            packet_.tcp.authenticated = true;
        } else {
            mark_invalid(packet_, "tcp.opt_invalid_len");
        }
    }

    bool admit(bool right_size, bool seen_before) {
        if (!right_size) {
            packet_.events.raise("tcp.opt_invalid_len");
        } else if (seen_before) {
            packet_.events.raise("tcp.opt_duplicate");
        }
        return right_size && !seen_before;
    }

    // RFC 7323, section 2.3, allows at most 14.
    static std::uint8_t usable_shift(std::uint8_t shift) { return shift <= 14 ? shift : 0; }

    Packet& packet_;
    bool has_sack_ = false;
};

void decode_tcp_options(Bytes options, Packet& packet) {
    // Nearly every segment with options has just these (RFC 7323, appendix A).
    constexpr std::uint32_t padded_timestamps = 0x0101080a;
    if (Cursor in{options}; options.size() == 12 && in.be32() == padded_timestamps) {
        packet.tcp.timestamps = {in.be32(), in.be32()};
    } else {
        TcpOptionReader{packet}.read_all(options);
    }
}

DecodeStep end_with_payload(Bytes bytes, std::size_t header_size, Named<header_names> name,
                            Packet& packet) {
    packet.headers.raise(name);
    packet.transport_header = first(bytes, header_size);
    packet.payload = after(bytes, header_size);
    return {};
}

void read_ports(Bytes header, Endpoints& ends) {
    Cursor in{header};
    ends.source_port = in.be16();
    ends.destination_port = in.be16();
}

}  // namespace

// RFC 9293, section 3.1.
DecodeStep decode_tcp(Bytes bytes, Packet& packet) {
    if (bytes.size() < tcp_header_size) return reject(packet, "tcp.pkt_too_small");
    const std::size_t header_size = std::size_t{4} * (octet(bytes[12]) >> 4U);
    if (header_size > bytes.size()) return reject(packet, "tcp.hlen_too_small");
    if (header_size < tcp_header_size) return reject(packet, "tcp.invalid_optlen");

    read_ports(bytes, packet.ends);
    Cursor in{after(first(bytes, tcp_header_size), 4)};
    TcpFields& tcp = packet.tcp;
    tcp.sequence = in.be32();
    tcp.acknowledgement = in.be32();
    in.skip(1);
    tcp.flags = in.u8();
    tcp.window = in.be16();
    in.skip(2);
    tcp.urgent_pointer = in.be16();
    if (header_size > tcp_header_size)
        decode_tcp_options(after(first(bytes, header_size), tcp_header_size), packet);
    return end_with_payload(bytes, header_size, "tcp", packet);
}

// RFC 768. The receiver discards bytes beyond the length, so rules must not see them either.
DecodeStep decode_udp(Bytes bytes, Packet& packet) {
    if (bytes.size() < udp_header_size) return reject(packet, "udp.hlen_too_small");
    std::size_t length = Cursor{after(bytes, 4)}.be16();
    // As in a tunnel that carries BIG TCP (RFC 2675, section 4).
    if (length == 0 && bytes.size() > UINT16_MAX) length = bytes.size();
    if (length > bytes.size()) return reject(packet, "udp.pkt_too_small");
    if (length < udp_header_size) return reject(packet, "udp.len_invalid");
    read_ports(bytes, packet.ends);
    return end_with_payload(first(bytes, length), udp_header_size, "udp", packet);
}

// RFC 9260, section 3.1.
DecodeStep decode_sctp(Bytes bytes, Packet& packet) {
    constexpr std::size_t header_size = 12;
    if (bytes.size() < header_size) return reject(packet, "sctp.pkt_too_small");
    read_ports(bytes, packet.ends);
    return end_with_payload(bytes, header_size, "sctp", packet);
}

// RFC 4303, section 2.
DecodeStep decode_esp(Bytes bytes, Packet& packet) {
    constexpr std::size_t header_size = 8;
    if (bytes.size() < header_size) return reject(packet, "esp.pkt_too_small");
    packet.esp_spi = Cursor{bytes}.be32();
    return end_with_payload(bytes, header_size, "esp", packet);
}

}  // namespace hornbill
