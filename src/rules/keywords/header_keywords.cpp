// Keywords that test a packet's headers.
#include <fmt/format.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/ip_protocols.h"
#include "decode/checksum.h"
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

using Value = Field::Value;

Value only_if(bool present, std::uint64_t value) { return {value, present}; }
Value if_there(std::optional<std::uint64_t> value) {
    return {value.value_or(0), value.has_value()};
}

// A keyword that compares one number is a row here.
struct IntegerKeyword {
    std::string_view name;
    Field field;
    std::string_view help;
    std::string_view alias{};
};

constexpr auto integer_keywords = std::to_array<IntegerKeyword>({

    {"ttl",
     {[](const PacketContext& s) { return only_if(s.packet.ip_version() != 0, s.packet.ip.ttl); },
      UINT8_MAX},
     "IPv4's time to live or IPv6's hop limit"},
    {"id",
     {[](const PacketContext& s) { return only_if(s.packet.ip_version() == 4, s.packet.ip.id); },
      UINT16_MAX},
     "IPv4's identification"},
    {"fragoffset",
     {[](const PacketContext& s) {
          if (s.packet.ip_version() == 4) return Value{s.packet.ip.fragment_offset / 8U};
          return only_if(s.packet.ip.is_fragment, s.packet.ip.fragment_offset);
      },
      UINT16_MAX},
     "A fragment's offset: IPv4's field, which counts eight bytes as one, or bytes in IPv6"},
    {"tcp.seq",
     {[](const PacketContext& s) { return only_if(s.packet.is_tcp(), s.packet.tcp.sequence); },
      UINT32_MAX},
     "TCP's sequence number",
     "seq"},
    {"tcp.ack",
     {[](const PacketContext& s) {
          return only_if(s.packet.is_tcp(), s.packet.tcp.acknowledgement);
      },
      UINT32_MAX},
     "TCP's acknowledgement number",
     "ack"},
    {"tcp.window",
     {[](const PacketContext& s) { return only_if(s.packet.is_tcp(), s.packet.tcp.window); },
      UINT16_MAX},
     "TCP's window, unscaled",
     "window"},
    {"tcp.mss",
     {[](const PacketContext& s) { return if_there(s.packet.tcp.mss); }, UINT16_MAX},
     "TCP's maximum segment size option"},
    {"tcp.wscale",
     {[](const PacketContext& s) { return if_there(s.packet.tcp.window_scale); }, UINT8_MAX},
     "TCP's window scale option"},
    {"itype",
     {[](const PacketContext& s) { return only_if(s.packet.is_icmp(), s.packet.icmp.type); },
      UINT8_MAX},
     "ICMP's type"},
    {"icode",
     {[](const PacketContext& s) { return only_if(s.packet.is_icmp(), s.packet.icmp.code); },
      UINT8_MAX},
     "ICMP's code"},
    {"icmp_id",
     {[](const PacketContext& s) { return if_there(s.packet.icmp.id); }, UINT16_MAX},
     "ICMP's identifier"},
    {"icmp_seq",
     {[](const PacketContext& s) { return if_there(s.packet.icmp.sequence); }, UINT16_MAX},
     "ICMP's sequence number"},
    {"icmpv6.mtu",
     {[](const PacketContext& s) { return if_there(s.packet.icmp.mtu); }, UINT32_MAX},
     "The MTU in ICMPv6's \"packet too big\""},
    {"vlan.layers",
     {[](const PacketContext& s) { return Value{s.packet.vlans.count}; }, 3},
     "The number of VLAN tags"},
});

constexpr Field payload_size_field{
    [](const PacketContext& s) { return Value{s.packet.payload.size()}; }, UINT16_MAX};
constexpr Field tcp_flags_field{
    [](const PacketContext& s) { return only_if(s.packet.is_tcp(), s.packet.tcp.flags); },
    UINT8_MAX};
constexpr Field ip_flags_field{
    [](const PacketContext& s) { return only_if(s.packet.ip_version() == 4, s.packet.ip.flags); },
    7};
constexpr Field tos_field{
    [](const PacketContext& s) { return only_if(s.packet.ip_version() == 4, s.packet.ip.tos); },
    UINT8_MAX};

void add_packet_test(RuleBuilder& builder, Rule::PacketTest test) {
    builder.add_test(std::move(test));
    builder.traits.needs_packet = true;
}

// An absent field fails even a negated test: `tcp.mss:!536` must not fire on UDP.
template <typename Holds>
void add_field_test(RuleBuilder& builder, const Field& field, NumberSet possible,
                    const Holds& holds) {
    builder.rule.field_keys.push_back({&field, std::move(possible)});
    add_packet_test(builder, [&field, holds](const PacketContext& context, Witness seen) {
        const Value value = field.read(context);
        return value.is_present && holds(value.number, seen);
    });
}

void add_comparison(RuleBuilder& builder, const Field& field, const Comparison& comparison) {
    add_field_test(
        builder, field, comparison.possible_values(),
        [comparison](std::uint64_t value, Witness seen) { return comparison.holds(seen(value)); });
}

std::string spell_flags(std::uint64_t bits, std::string_view letters) {
    std::string word;
    for (std::size_t bit = 0; bit < letters.size(); ++bit)
        if ((bits >> bit & 1U) != 0) word += letters[bit];
    return word.empty() ? "0" : word;
}

// The letters stand for the bits from the lowest up. With `+` others may be set too, with `*` any
// one will do, and with `!` not all may be set.
void add_flags_test(RuleBuilder& builder, const Field& field, std::string_view letters,
                    std::string_view text) {
    char mode = '=';
    const auto bits_of = [&](std::string_view word) {
        std::uint64_t bits = 0;
        for (char c : word) {
            if (c == '1' || c == '2') c = c == '1' ? 'C' : 'E';
            if (const std::size_t bit = letters.find(to_upper(c)); bit != std::string_view::npos) {
                bits |= std::uint64_t{1} << bit;
            } else if ((c == '+' || c == '*' || c == '!') && mode == '=') {
                mode = c;
            } else if (c != '0' && !is_space(c)) {
                throw Error{"'{}' is not one of the flags {}, or a first +, * or !", c, letters};
            }
        }
        return bits;
    };
    const auto [wanted_letters, ignored_letters, has_ignored] = cut(text, ',');
    const std::uint64_t wanted = bits_of(wanted_letters);
    const std::uint64_t ignored = bits_of(ignored_letters);
    std::vector<NumberSet> passing;
    for (std::uint64_t value = 0; value <= field.highest; ++value) {
        const std::uint64_t seen = value & ~ignored;
        const bool all = wanted == 0 ? value == 0 : (seen & wanted) == wanted;
        if ((mode == '=' && all && seen == wanted) || (mode == '+' && all) ||
            (mode == '!' && !all) || (mode == '*' && (seen & wanted) != 0))
            passing.emplace_back(value, value);
    }
    const NumberSet values = NumberSet::union_of(passing);
    add_field_test(builder, field, values, [values, letters](std::uint64_t value, Witness seen) {
        if (seen) seen.tell("{}", spell_flags(value, letters));
        return values.contains(value);
    });
}

// Unlike with `flags`, a modifier counts only in front: Suricata reads `M+D` as `M`.
void parse_fragment_bits(RuleBuilder& builder, std::string_view text) {
    const std::size_t letters = std::min(text.find_first_not_of("+*! "), text.size());
    const std::size_t end = text.find_first_not_of("MDR", letters);
    const std::string_view read = end > letters ? first(text, end) : text;
    builder.ignore(after(text, read.size()));
    add_flags_test(builder, ip_flags_field, "MDR", read);
}

// "Not this size" is said only of packets that have a payload, or rules would alert on every ACK.
void parse_payload_size(RuleBuilder& builder, std::string_view text) {
    const Comparison comparison{text, UINT16_MAX};
    NumberSet& sizes = builder.rule.payload_sizes;
    if (!sizes.is_everything()) throw Error{"the rule has one already"};
    const std::uint64_t least = text.starts_with('!') ? 1 : 0;
    sizes = comparison.possible_values() & NumberSet{least, UINT64_MAX};
    add_field_test(builder, payload_size_field, sizes, [=](std::uint64_t size, Witness seen) {
        return seen(size) >= least && comparison.holds(size);
    });
}

void parse_tos(RuleBuilder& builder, std::string_view text) {
    const bool negated = consume(text, "!");
    text = trim(text);
    const bool hexadecimal = consume(text, "x") || consume(text, "X");
    add_comparison(
        builder, tos_field,
        {fmt::format("{}{}{}", negated ? "!" : "", hexadecimal ? "0x" : "", text), UINT8_MAX});
}

void parse_ip_options(RuleBuilder& builder, std::string_view text) {
    static const Choices<std::uint32_t> options{
        {"eol", 1U << 0U},   {"nop", 1U << 1U},  {"sec", 1U << 2U},     {"lsrr", 1U << 3U},
        {"ts", 1U << 4U},    {"esec", 1U << 5U}, {"cipso", 1U << 6U},   {"rr", 1U << 7U},
        {"satid", 1U << 8U}, {"ssrr", 1U << 9U}, {"rtralt", 1U << 20U}, {"any", UINT32_MAX}};
    add_packet_test(builder,
                    [wanted = one_of(text, options)](const PacketContext& context, Witness seen) {
                        const std::uint32_t present = context.packet.ip.options;
                        if (seen)
                            for (const auto& [name, bits] : options)
                                if ((present & bits) == bits) seen.tell("{}", name);
                        return (present & wanted) != 0;
                    });
}

void parse_ip_protocol(RuleBuilder& builder, std::string_view text) {
    std::vector<NamedValue> numbers;
    for (std::size_t number = 0; number <= UINT8_MAX; ++number)
        if (const auto name = ip_protocol_name(static_cast<std::uint8_t>(number)))
            numbers.push_back({*name, number});
    const Comparison comparison{
        text.starts_with('"') ? quoted_pattern(text, Quotes::required).inside : text, UINT8_MAX,
        numbers};
    builder.restrict_ip_protocols([&](std::size_t protocol) { return comparison.holds(protocol); });
    add_packet_test(builder,
                    [](const PacketContext& context) { return context.packet.ip_version() != 0; });
}

void parse_ip_version(RuleBuilder& builder, std::string_view text) {
    const auto version =
        one_of<std::uint8_t>(text, {{"ipv4", 4}, {"ip4", 4}, {"ipv6", 6}, {"ip6", 6}});
    const std::uint8_t earlier = std::exchange(builder.rule.header.ip_version, version);
    if (earlier != 0 && earlier != version) throw Error{"it contradicts the rule's protocol"};
}

void parse_vlan_id(RuleBuilder& builder, std::string_view text) {
    const auto [number, which, has_layer] = cut(text, ',');
    const Comparison id{number, 4095};
    const bool all = trim(which) == "all";
    const bool any = !has_layer || trim(which) == "any";
    const std::int64_t layer = all || any ? 0 : parse_signed(which, -3, 2);
    add_packet_test(builder, [=](const PacketContext& context, Witness seen) {
        const auto ids = std::span{context.packet.vlans.ids}.first(context.packet.vlans.count);
        const auto holds = [&](std::uint16_t each) { return id.holds(seen(each)); };
        if (all || any)
            return !ids.empty() &&
                   (all ? std::ranges::all_of(ids, holds) : std::ranges::any_of(ids, holds));
        const std::int64_t index = layer < 0 ? std::ssize(ids) + layer : layer;
        return index >= 0 && index < std::ssize(ids) && holds(ids[static_cast<std::size_t>(index)]);
    });
}

// RFC 5531, 9: a call, with its program, version and procedure.
void parse_rpc(RuleBuilder& builder, std::string_view text) {
    std::vector<std::optional<std::uint64_t>> wanted;
    for (const std::string_view part : split(text, ','))
        wanted.push_back(part == "*" && !wanted.empty()
                             ? std::nullopt
                             : std::optional<std::uint64_t>{parse_number(part, UINT32_MAX)});
    if (wanted.size() > 3) throw Error{"expected PROGRAM, VERSION, PROCEDURE"};
    add_packet_test(builder, [wanted](const PacketContext& context, Witness seen) {
        Cursor in{context.packet.payload};
        in.skip(context.packet.is_tcp() ? 8 : 4);
        if ((!context.packet.is_tcp() && !context.packet.is_udp()) || in.be32() != 0) return false;
        in.skip(4);
        std::array<std::uint32_t, 3> call{};
        for (std::uint32_t& number : std::span{call}.first(wanted.size())) number = in.be32();
        if (in.overrun()) return false;
        const auto found = std::span{call}.first(wanted.size());
        if (seen) seen.tell("{}", fmt::to_string(fmt::join(found, ",")));
        return std::ranges::equal(wanted, found, [](const auto& one, std::uint32_t other) {
            return !one || *one == other;
        });
    });
}

struct ChecksumKeyword {
    std::string_view name;
    Named<header_names> header;
    std::uint8_t ip_version;
};

constexpr auto checksum_keywords = std::to_array<ChecksumKeyword>({
    {"ipv4-csum", "ipv4", 4},
    {"tcpv4-csum", "tcp", 4},
    {"tcpv6-csum", "tcp", 6},
    {"udpv4-csum", "udp", 4},
    {"udpv6-csum", "udp", 6},
    {"icmpv4-csum", "icmpv4", 4},
    {"icmpv6-csum", "icmpv6", 6},
});

void parse_checksum(const ChecksumKeyword& row, RuleBuilder& builder, std::string_view text) {
    const bool valid = one_of<bool>(text, {{"valid", true}, {"invalid", false}});
    const auto verify = row.header == "ipv4" ? ipv4_checksum : transport_checksum;
    builder.add_test([&row, valid, verify, checked = builder.context.run.checksums_matter](
                         const PacketContext& context, Witness seen) {
        const Packet& packet = context.packet;
        // UDP over IPv4 may go without a checksum (RFC 768), which is neither.
        const bool has_none = row.header == "udp" && row.ip_version == 4 &&
                              after(packet.transport_header, 6) == Bytes{"\0\0", 2};
        if (packet.ip_version() != row.ip_version || !packet.headers.has(row.header) || has_none)
            return false;
        const bool is_valid = !checked || verify(packet) == Checksum::right;
        seen.tell("{}", is_valid ? "valid" : "invalid");
        return is_valid == valid;
    });
}

std::optional<Bytes> only_if(bool present, Bytes bytes) {
    return present ? std::optional{bytes} : std::nullopt;
}

std::optional<Bytes> address_bytes(const Address& address, ByteBuffer& scratch) {
    append_address_bytes(scratch, address);
    return only_if(address.version != 0, scratch.view());
}

constexpr auto packet_buffers = std::to_array<PacketBuffer>({
    {"ipv4.hdr", "The IPv4 header with its options",
     [](const Packet& p, ByteBuffer&) { return only_if(p.ip_version() == 4, p.ip.header); }},
    {"ipv6.hdr", "The IPv6 header with its extensions",
     [](const Packet& p, ByteBuffer&) { return only_if(p.ip_version() == 6, p.ip.header); }},
    {"tcp.hdr", "The TCP header with its options",
     [](const Packet& p, ByteBuffer&) { return only_if(p.is_tcp(), p.transport_header); },
     ip_protocol::tcp},
    {"udp.hdr", "The UDP header",
     [](const Packet& p, ByteBuffer&) { return only_if(p.is_udp(), p.transport_header); },
     ip_protocol::udp},
    {"icmpv4.hdr", "The ICMP header",
     [](const Packet& p, ByteBuffer&) {
         return only_if(p.headers.has("icmpv4"), p.transport_header);
     },
     ip_protocol::icmp},
    {"icmpv6.hdr", "The ICMPv6 header",
     [](const Packet& p, ByteBuffer&) {
         return only_if(p.headers.has("icmpv6"), p.transport_header);
     },
     ip_protocol::icmpv6},
    {"ip.src",
     "The source address, as 4 or 16 bytes",
     [](const Packet& p, ByteBuffer& out) { return address_bytes(p.ends.source, out); },
     {},
     false},
    {"ip.dst",
     "The destination address, as 4 or 16 bytes",
     [](const Packet& p, ByteBuffer& out) { return address_bytes(p.ends.destination, out); },
     {},
     false},
});

constexpr auto header_keywords = std::to_array<Keyword>({
    {"dsize", Argument::required, parse_payload_size, "The size of the packet's payload"},
    {"tcp.flags", Argument::required,
     [](RuleBuilder& builder, std::string_view text) {
         add_flags_test(builder, tcp_flags_field, "FSRPAUEC", text);
     },
     "TCP's flags, and after a comma those to ignore", "flags"},
    {"fragbits", Argument::required, parse_fragment_bits,
     "IPv4's flags: M (more fragments), D (don't fragment), R (reserved)"},
    {"tos", Argument::required, parse_tos, "IPv4's type of service"},
    {"ipopts", Argument::required, parse_ip_options, "An IPv4 option is present"},
    {"ip_proto", Argument::required, parse_ip_protocol,
     "The protocol that IP carries, by number or name"},
    {"l3_proto", Argument::required, parse_ip_version, "The IP version: ipv4 or ipv6"},
    {"sameip", Argument::none,
     [](RuleBuilder& builder, std::string_view) {
         add_packet_test(builder, [](const PacketContext& s, Witness seen) {
             const Endpoints& ends = s.packet.ends;
             if (s.packet.ip_version() == 0) return false;
             if (seen) seen.tell("{} to {}", to_string(ends.source), to_string(ends.destination));
             return ends.source == ends.destination;
         });
     },
     "Source and destination address are equal"},
    {"vlan.id", Argument::required, parse_vlan_id,
     "A VLAN id, in any tag, all of them, or one by its index"},
    {"rpc", Argument::required, parse_rpc, "A SunRPC call's program, version and procedure"},
});

}  // namespace

void add_header_keywords(Vocabulary& vocabulary) {
    constexpr std::string_view group = "Packet headers";
    for (const IntegerKeyword& row : integer_keywords)
        vocabulary.add({std::string{row.name},
                        row.help,
                        group,
                        {},
                        {row.alias},
                        Argument::required,
                        [&row](RuleBuilder& builder, std::string_view text) {
                            add_comparison(builder, row.field, {text, row.field.highest});
                        }});
    vocabulary.add(header_keywords, group);
    for (const ChecksumKeyword& row : checksum_keywords)
        vocabulary.add({std::string{row.name},
                        "The checksum is valid, or invalid",
                        group,
                        {},
                        {},
                        Argument::required,
                        [&row](RuleBuilder& builder, std::string_view text) {
                            parse_checksum(row, builder, text);
                        }});
    vocabulary.add(packet_buffers, group);
}

}  // namespace hornbill
