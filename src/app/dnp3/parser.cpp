#include "app/dnp3/parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "app/common/framed_parser.h"
#include "app/common/transaction_limit.h"
#include "app/dnp3/fragment.h"
#include "base/text.h"

namespace hornbill::dnp3 {
namespace {

constexpr std::size_t longest_fragment = 16'065;  // as in Suricata; devices take about 2,048

constexpr bool is_text(char c) { return is_printable(c) || is_space(c); }

// What is wrong with the bytes where a frame should start, of which there are enough for a header.
std::optional<Event> fault_of_header(Bytes bytes) {
    if (!bytes.starts_with(LinkHeader::start)) return Event{"MALFORMED"};
    if (!ends_with_its_crc(first(bytes, LinkHeader::size))) return Event{"BAD_LINK_CRC"};
    if (LinkHeader::read(bytes).length < LinkHeader::shortest_length) return Event{"LEN_TOO_SMALL"};
    return std::nullopt;
}

// Reads, freezes and the assignment of classes and reports name points, but carry no values.
bool has_values(const Fragment& fragment, const Object& object) {
    static constexpr auto naming = std::to_array<std::uint8_t>({1, 7, 8, 9, 10, 20, 21, 22});
    constexpr std::uint8_t freeze_at_time = 11, freeze_at_time_quietly = 12;
    constexpr std::uint8_t times = 50, classes = 60;
    const std::uint8_t function = fragment.function().value_or(0);
    if (object.variation == 0 || object.group == classes) return false;
    // A file's block, or a code of authentication, may come with any of them.
    if (object.has_size_prefix() || object.group >= 120) return true;
    if (function == freeze_at_time || function == freeze_at_time_quietly)
        return object.group == times;
    return std::ranges::find(naming, function) == naming.end();
}

// Returns whether all were understood.
bool read_objects(Fragment& fragment, const ParserSettings& settings) {
    static constexpr Layout only_an_index{};
    Cursor in{after(fragment.data.view(), fragment.header_size())};
    std::uint64_t points = 0;
    while (!in.empty()) {
        const Object header = Object::read_header(in);
        if (in.overrun()) return false;
        if (fragment.objects.size() == settings.most_objects) {
            fragment.raise(Event{"TOO_MANY_OBJECTS"});
            fragment.hit(Limit{"objects"});
            return false;
        }
        Object& object = fragment.objects.emplace_back(header);
        if (!object.read_range(in)) return false;
        const bool with_values = has_values(fragment, object);
        if (object.count == 0 || !(with_values || object.has_index_prefix())) continue;

        points += object.count;
        if (points > settings.most_points) {
            fragment.raise(Event{"TOO_MANY_POINTS"});
            fragment.hit(Limit{"points"});
            return false;
        }
        object.layout = with_values ? find_layout(object.group, object.variation) : &only_an_index;
        object.points = in.rest();
        PointReader reader{object};
        while (reader.next() != nullptr) {
        }
        if (!reader.has_read_all()) {
            fragment.raise(Event{"UNKNOWN_OBJECT"});
            return false;
        }
        in = Cursor{reader.rest()};
    }
    return true;
}

class FrameParser final : public FramedParser {
public:
    FrameParser(Memory& memory, const ParserSettings& settings, bool shows_confirmations)
        : FramedParser{Transport::tcp},
          settings_{settings},
          shows_confirmations_{shows_confirmations},
          segment_{memory} {}

private:
    // After a faulty header, a device looks for the next frame from the following byte on.
    Extent measure(Conversation& /*conversation*/, Direction /*direction*/, Bytes bytes) override {
        if (bytes.size() < LinkHeader::size) return Extent::needs(LinkHeader::size);
        header_fault_ = fault_of_header(bytes);
        return Extent::of(header_fault_ ? 1 : LinkHeader::read(bytes).frame_size());
    }

    std::size_t start_size() const override { return LinkHeader::size; }
    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        for (std::size_t at = 0; at + LinkHeader::size <= bytes.size(); ++at)
            if (!fault_of_header(after(bytes, at))) return at;
        return bytes.size();
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes frame) override {
        const bool is_opening = !std::exchange(has_spoken_[direction], true);
        if (header_fault_) {
            const bool is_banner =
                is_opening && direction == Direction::to_client && is_text(frame[0]);
            if (!is_banner) report(conversation, direction, *header_fault_);
            lose_place(direction);
            return true;
        }
        const LinkHeader link = LinkHeader::read(frame);
        if (!link.has_user_data()) return true;
        segment_.clear();
        if (!append_user_data(segment_, frame)) {
            report(conversation, direction, Event{"BAD_TRANSPORT_CRC"});
        } else if (segment_.size() < 2) {
            report(conversation, direction, Event{"LEN_TOO_SMALL"});
        } else {
            read_segment(conversation, direction, link);
        }
        return true;
    }

    void read_segment(Conversation& conversation, Direction direction, const LinkHeader& link) {
        const TransportHeader transport{octet(segment_.view()[0])};
        const Bytes piece = after(segment_.view(), 1);
        Fragment* fragment = transport.is_first()
                                 ? begin(conversation, direction, link, piece)
                                 : resume(conversation, direction, link, transport);
        if (fragment == nullptr) return;
        fragment->transport = transport;
        fragment->data.append(piece);
        const bool has_header = fragment->data.size() >= fragment->header_size();
        if (!has_header) fragment->raise(Event{"LEN_TOO_SMALL"});

        if (fragment->data.size() > longest_fragment) {
            fragment->raise(Event{"TOO_LONG_REASSEMBLY"});
            fragment->hit(Limit{"message_length"});
        } else if (!transport.is_last()) {
            return;
        } else if (has_header) {
            fragment->is_all_read = read_objects(*fragment, settings_);
        }
        fragment->has_ended = has_header;
        fragment->close();
        conversation.requests.inspect_stream[direction] = true;
    }

    Fragment* begin(Conversation& conversation, Direction direction, const LinkHeader& link,
                    Bytes piece) {
        const bool is_request = direction == Direction::to_server || link.is_from_master();
        if (is_request && piece.size() >= 2 && octet(piece[1]) == function_code::confirm)
            return shows_confirmations_ ? &open_unnumbered(conversation, direction, link) : nullptr;

        const bool is_flooded = conversation.transactions.size() >= settings_.most_transactions;
        const bool was_flooded = std::exchange(is_flooded_, is_flooded);
        if (limit_.make_room<Fragment>(conversation) != nullptr) conversation.hit(Limit{"max_tx"});
        auto& fragment = conversation.open<Fragment>(direction, link);
        if (is_flooded && !was_flooded) fragment.raise(Event{"FLOODED"});
        return &fragment;
    }

    // Several stations may share a connection. Null if the segment is out of turn, for then its
    // receiver drops it too.
    Fragment* resume(Conversation& conversation, Direction direction, const LinkHeader& link,
                     TransportHeader transport) const {
        const TransactionList& transactions = conversation.transactions;
        auto each = transactions.end();
        for (std::size_t age = 0; age < std::min(transactions.size(), settings_.most_transactions);
             ++age) {
            const auto& fragment = static_cast<const Fragment&>(*--each);
            if (fragment.is_open() && fragment.only_direction == direction &&
                fragment.link.source == link.source &&
                fragment.link.destination == link.destination &&
                transport.follows(fragment.transport))
                return &conversation.edit<Fragment>(fragment);
        }
        return nullptr;
    }

    // For what has no transaction in Suricata. It shares its id with the next, so that ids agree.
    static Fragment& open_unnumbered(Conversation& conversation, Direction direction,
                                     const LinkHeader& link) {
        auto& fragment = conversation.open<Fragment>(direction, link);
        conversation.resume(fragment.id);
        fragment.close();
        return fragment;
    }

    static void report(Conversation& conversation, Direction direction, Event event) {
        open_unnumbered(conversation, direction, {}).raise(event);
    }

    ParserSettings settings_;
    bool shows_confirmations_;
    TransactionLimit limit_{settings_.most_transactions - 1};  // room is made before one is opened
    ByteBuffer segment_;                                       // the latest frame's user data
    std::optional<Event> header_fault_;                        // of the frame last measured
    PerDirection<bool> has_spoken_;
    bool is_flooded_ = false;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    // Some outstations greet with a line of text.
    if (const Bytes start = first(sample.bytes, 256);
        start.find("DNP3") != Bytes::npos && std::ranges::all_of(start, is_text))
        return sample.midstream && sample.direction == Direction::to_server ? Recognition::reversed
                                                                            : Recognition::yes;
    if (sample.bytes.size() < LinkHeader::size) return Recognition::undecided;
    const LinkHeader link = LinkHeader::read(sample.bytes);
    if (!sample.bytes.starts_with(LinkHeader::start) || link.length < LinkHeader::shortest_length)
        return Recognition::no;
    const bool from_client = sample.direction == Direction::to_server;
    return sample.midstream && link.is_from_master() != from_client ? Recognition::reversed
                                                                    : Recognition::yes;
}

ParserFactory configure(const Setting& section, const Demand& demand) {
    return [settings = setting_rows.read(section), shows_confirmations = demand.uses("dnp3_func")](
               Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<FrameParser>(memory, memory, settings, shows_confirmations);
    };
}

}  // namespace hornbill::dnp3
