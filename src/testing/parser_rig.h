// For tests: runs a protocol's parser as the engine does, without packets.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "config/config.h"
#include "protocol/protocol.h"
#include "testing/fuzz_input.h"

namespace hornbill {

class ParserRig {
public:
    struct Options {
        Transport transport = Transport::tcp;
        std::string section{};  // YAML, as under `app-layer.protocols.NAME`
        Demand demand{};
        std::string note{};
    };

    ParserRig(const Protocol& protocol, const Options& options)
        : protocol_{protocol},
          config_{options.section},
          factory_{protocol.configure(config_.root(), options.demand)},
          parser_{factory_(pool_, {.transport = options.transport, .note = options.note})},
          transport_{options.transport},
          seed_{protocol.name,
                {transport_ == Transport::udp ? std::uint8_t{FuzzPiece::udp} : std::uint8_t{0},
                 options.note}} {
        conversation.frames.wanted = UINT32_MAX;
    }
    explicit ParserRig(const Protocol& protocol) : ParserRig{protocol, Options{}} {}

    ParserRig& client(Bytes bytes) { return send(Direction::to_server, bytes); }
    ParserRig& server(Bytes bytes) { return send(Direction::to_client, bytes); }

    ParserRig& send(Direction direction, Bytes bytes) {
        seed_.add(static_cast<unsigned>(direction), bytes, transport_ == Transport::tcp);
        Side& side = sides_[direction];
        if (transport_ == Transport::udp) side = {};
        side.unused += bytes;
        while (running() && !side.unused.empty() && side.unused.size() >= side.needed) {
            conversation.parsing = direction;
            conversation.frames.aim(direction, side.unused, side.offset);
            const Parsed parsed = parser_->parse(conversation, direction, side.unused);
            failed = parsed.failed;
            side.unused.erase(0, parsed.used);
            side.offset += parsed.used;
            side.needed = parsed.needed;
            if (parsed.used == 0 || transport_ == Transport::udp) break;
        }
        return *this;
    }

    ParserRig& gap(Direction direction, std::uint64_t size) {
        seed_.add(static_cast<unsigned>(direction) | FuzzPiece::gap,
                  std::string{static_cast<char>(size), static_cast<char>(size >> 8U)});
        conversation.parsing = direction;
        failed =
            !parser_->skip_gap(conversation, direction, sides_[direction].unused.size() + size);
        sides_[direction] = {.offset =
                                 sides_[direction].offset + sides_[direction].unused.size() + size};
        return *this;
    }

    ParserRig& close() {
        for (const Direction direction : both_directions) {
            conversation.parsing = direction;
            conversation.frames.aim(direction, sides_[direction].unused, sides_[direction].offset);
            if (running()) parser_->finish(conversation, direction, sides_[direction].unused);
        }
        return *this;
    }

    Transaction& transaction(std::size_t index = 0) {
        TransactionList& all = conversation.transactions;
        if (index >= all.size()) throw Error{"there is no transaction {}", index};
        return all.touch(*std::ranges::next(all.begin(), static_cast<std::ptrdiff_t>(index)));
    }
    const std::string& unused(Direction direction) const { return sides_[direction].unused; }

    // Every instance of a buffer; none if it is absent.
    std::vector<std::string> buffer(std::string_view name, Direction direction,
                                    std::size_t index = 0) {
        const StickyBuffer& row = find(protocol_.buffers, name);
        std::vector<std::string> instances;
        do {
            ByteBuffer scratch;
            const auto bytes = row.read(transaction(index), {direction, instances.size(), scratch});
            if (!bytes) break;
            instances.emplace_back(*bytes);
        } while (row.shape == StickyBuffer::Shape::multiple);
        return instances;
    }

    bool holds(std::string_view keyword, std::string_view argument, Direction direction,
               std::size_t index = 0) {
        return find(protocol_.keywords, keyword).compile(argument)(transaction(index), direction);
    }

    std::vector<std::string_view> events() const {
        std::vector<std::string_view> names;
        for (const auto& each : conversation.transactions)
            each.events.for_each(
                [&](std::size_t event) { names.push_back(protocol_.events[event]); });
        return names;
    }

    // Each as `TYPE OFFSET+SIZE`, with no size while that is unknown.
    std::vector<std::string> frames(Direction direction) const {
        std::vector<std::string> texts;
        for (const Frame& frame : conversation.frames.marked[direction])
            texts.push_back(fmt::format("{} {}+{}", protocol_.frames[frame.type], frame.offset,
                                        frame.size ? std::to_string(*frame.size) : ""));
        return texts;
    }

    // A line for each EVE record, without the common fields. `options` is YAML.
    std::string records(std::string_view options = "") const {
        struct Lines final : RecordSink {
            Direction packet_direction() const override { return Direction::to_server; }
            JsonWriter& begin_as(std::string_view /*type*/, Direction /*direction*/) override {
                json.open();
                return json;
            }
            void end() override { json.close_line(); }
            ByteBuffer text;
            JsonWriter json{text};
        } lines;
        const auto recorder = protocol_.make_recorder(Config{options}.root());
        for (const auto& each : conversation.transactions) recorder->write(each, lines);
        return std::string{lines.text.view()};
    }

private:
    struct Side {
        std::string unused{};
        std::size_t needed = 0;
        std::uint64_t offset = 0;
    };

    template <typename Row>
    static const Row& find(std::span<const Row> rows, std::string_view name) {
        const auto found = std::ranges::find(rows, name, &Row::name);
        if (found == rows.end()) throw Error{"the protocol has no '{}'", name};
        return *found;
    }

    bool running() const {
        const Requests& requests = conversation.requests;
        return transport_ == Transport::udp ||
               !(failed || requests.stop_parsing || requests.switch_protocol);
    }

    Pool pool_;
    const Protocol& protocol_;
    Config config_;
    ParserFactory factory_;
    Owned<Parser> parser_;
    Transport transport_;
    PerDirection<Side> sides_;
    FuzzSeed seed_;

public:
    Conversation conversation{pool_};
    bool failed = false;
};

}  // namespace hornbill
