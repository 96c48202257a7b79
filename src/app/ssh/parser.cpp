#include "app/ssh/parser.h"

#include <algorithm>

#include "app/common/openings.h"
#include "app/ssh/session.h"
#include "base/encoding.h"
#include "base/text.h"
#include "codec/digests.h"

namespace hornbill::ssh {
namespace {

// A record starts with its length, that of its padding, and a message number (RFC 4253, section 6).
constexpr std::size_t length_size = 4;
constexpr std::size_t header_size = 6;
constexpr std::uint8_t key_exchange_init = 20;
constexpr std::uint8_t new_keys = 21;
constexpr std::size_t longest_key_exchange = 65534;
constexpr std::size_t longest_notice = 8192;  // the line that OpenSSH takes

// "SSH-protoversion-softwareversion comments"
bool read_banner(Peer& peer, Bytes line) {
    if (!consume(line, "SSH-")) return false;
    const auto [version, rest, found] = cut(line, '-');
    if (!found || version.empty()) return false;
    peer.protocol_version.assign(version);
    peer.software.assign(rest.starts_with(' ') ? rest : cut(rest, ' ').before);
    return true;
}

// HASSH is the MD5 of the algorithms that a peer offers for what it sends (RFC 4253, section 7.1).
void compute_hassh(Peer& peer, Direction direction, Bytes message) {
    constexpr std::size_t cookie_size = 16;
    constexpr std::size_t trailer_size = 5;
    Cursor in{message};
    const auto name_list = [&] { return in.take(in.be32()); };
    const auto list_for_each_direction = [&] {
        return PerDirection<Bytes>{name_list(), name_list()};
    };
    in.skip(cookie_size);
    const Bytes key_exchanges = name_list();
    name_list();  // host keys
    const auto ciphers = list_for_each_direction();
    const auto macs = list_for_each_direction();
    const auto compressions = list_for_each_direction();
    list_for_each_direction();  // languages
    in.skip(trailer_size);
    if (in.overrun()) return;

    peer.hassh_string.assign(key_exchanges);
    for (const Bytes list : {ciphers[direction], macs[direction], compressions[direction]}) {
        peer.hassh_string.append(';');
        peer.hassh_string.append(list);
    }
    peer.hassh.clear();
    append_hex(peer.hassh, md5(peer.hassh_string.view()).view());
}

class TransportParser final : public Parser {
public:
    explicit TransportParser(ParserSettings settings) : settings_{settings} {}

    // One line or record at a time.
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        Session* session = conversation.opened() == 0
                               ? &conversation.open<Session>(settings_.hassh == Toggle::on)
                               : conversation.find<Session>(0);
        if (session == nullptr) return {.used = bytes.size()};
        const Call call{conversation, *session, session->peers[direction], direction};
        switch (call.peer.phase) {
            case Peer::Phase::banner:
            case Peer::Phase::rest_of_long_banner: return parse_banner(call, bytes);
            case Peer::Phase::key_exchange: return parse_record(call, bytes);
            case Peer::Phase::encrypted: break;
        }
        return {.used = bytes.size()};
    }

    bool skip_gap(Conversation& conversation, Direction direction,
                  std::uint64_t /*size*/) override {
        const Session* session = conversation.find<Session>(0);
        if (session == nullptr) return conversation.opened() > 0;
        return session->peers[direction].phase == Peer::Phase::encrypted;
    }

private:
    struct Call {
        Parsed fail(Event event) const {
            session.raise(event);
            return Parsed::failure();
        }

        Conversation& conversation;
        Session& session;
        Peer& peer;
        Direction direction;
    };

    // A server may send other lines before its banner (RFC 4253, section 4.2).
    static Parsed skip_notice(const Call& call, Bytes bytes) {
        const Halves line = cut(first(bytes, longest_notice), '\n');
        if (line.found) return {.used = line.before.size() + 1};
        return bytes.size() < longest_notice ? Parsed{.needed = bytes.size() + 1}
                                             : call.fail("invalid_banner");
    }

    static Parsed parse_banner(const Call& call, Bytes bytes) {
        const Bytes line = first(bytes, bytes.find_first_of("\r\n"));
        const Bytes ending = after(bytes, line.size());
        // A CR alone ends the line too, but only the next byte tells that it is alone.
        const bool has_ended = !ending.empty() && ending != "\r";
        if (call.peer.phase == Peer::Phase::banner) {
            if (call.direction == Direction::to_client &&
                opens_with(bytes, {"SSH-"}) == Recognition::no)
                return skip_notice(call, bytes);
            if (!has_ended && line.size() < banner_limit) return {.needed = bytes.size() + 1};
            if (!read_banner(call.peer, line)) return call.fail("invalid_banner");
            if (line.size() >= banner_limit) {
                call.session.raise(Event{"long_banner"});
                call.session.hit(Limit{"banner_length"});
            }
        }
        if (!has_ended) {
            call.peer.phase = Peer::Phase::rest_of_long_banner;
            return {.used = line.size(), .needed = ending.size() + 1};
        }
        call.peer.phase = Peer::Phase::key_exchange;
        call.session.advance(call.direction, banner_done);
        call.conversation.requests.inspect_stream[call.direction] = true;
        return {.used = line.size() + (ending.starts_with("\r\n") ? 2 : 1)};
    }

    Parsed parse_record(const Call& call, Bytes bytes) {
        std::uint64_t& unread = unread_[call.direction];
        if (unread > 0) {
            const std::size_t used = first(bytes, unread).size();
            unread -= used;
            return {.used = used};
        }
        Cursor in{bytes};
        const std::uint64_t size = length_size + in.be32();
        in.skip(1);
        const std::uint8_t number = in.u8();
        if (in.overrun()) return {.needed = header_size};
        if (size < header_size) return call.fail("invalid_record");

        Frames& frames = call.conversation.frames;
        frames.mark(FrameType{"record.hdr"}, first(bytes, header_size), call.session.id);
        frames.begin(FrameType{"record.data"}, in.rest(), size - header_size, call.session.id);
        frames.begin(FrameType{"record.pdu"}, bytes, size, call.session.id);
        if (number == key_exchange_init && settings_.hassh == Toggle::on) {
            if (size - header_size > longest_key_exchange) {
                call.session.raise(Event{"long_kex_record"});
                call.session.hit(Limit{"key_exchange_length"});
            } else if (size > bytes.size()) {
                return {.needed = size};
            } else {
                compute_hassh(call.peer, call.direction, in.take(size - header_size));
            }
        }
        if (number == new_keys) start_encryption(call);
        const std::size_t used = first(bytes, size).size();
        unread = size - used;
        return {.used = used};
    }

    void start_encryption(const Call& call) const {
        call.peer.phase = Peer::Phase::encrypted;
        if (!call.session.both_are_in(Peer::Phase::encrypted)) return;
        for (const Direction direction : both_directions) call.session.advance(direction, finished);
        if (settings_.encryption == Encryption::full) return;
        Requests& requests = call.conversation.requests;
        requests.stop_parsing = requests.stop_payload_inspection = requests.flush = true;
        requests.bypass = settings_.encryption == Encryption::bypass;
    }

    ParserSettings settings_;
    PerDirection<std::uint64_t> unread_;  // of a record whose content is of no interest
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    // As in Suricata, a rule that needs the fingerprints overrides `hassh: no`.
    const bool rules_need_hassh = std::ranges::any_of(
        demand.keywords,
        [](const std::string& keyword) { return keyword.starts_with("ssh.hassh"); });
    ParserSettings settings = setting_rows.read(section);
    if (rules_need_hassh) settings.hassh = Toggle::on;
    return [settings](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<TransportParser>(memory, settings);
    };
}

}  // namespace hornbill::ssh
