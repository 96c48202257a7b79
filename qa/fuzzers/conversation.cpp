#include "conversation.h"

#include "app/protocols.h"
#include "base/error.h"

namespace hornbill::fuzz {
namespace {

// Each protocol takes from these the keys that it knows.
constexpr std::string_view usual_section = R"(
hassh: yes
ja3-fingerprints: yes
mime: {body-md5: yes, extract-urls-schemes: [http, ftp], log-url-scheme: yes}
libhtp.default-config: {request-body-limit: 100kb, response-body-limit: 100kb, lzma-enabled: yes,
                        personality: IDS, double-decode-path: yes, double-decode-query: yes,
                        swf-decompression: {enabled: yes}}
)";
constexpr std::string_view section_with_low_limits = R"(
{max-tx: 4, max-streams: 4, max-frames: 16, max-messages: 4, max-responses: 4, max-requests: 4,
 max-names: 4, max-line-length: 64, max-msg-length: 256, max-payload-size: 64, max-stub-size: 256,
 max-table-size: 4096, max-reassembly-size: 512, compression-bomb-limit: 4096,
 max-read-size: 64kb, max-read-queue-size: 4096, max-read-queue-cnt: 4,
 max-write-size: 64kb, max-write-queue-size: 4096, max-write-queue-cnt: 4,
 max-guid-cache-size: 4, max-tree-cache-size: 2, max-read-offset-cache-size: 2,
 max-session-cache-size: 4, max-dcerpc-frag-cache-size: 2, dcerpc: {max-stub-size: 256},
 request-flood: 4, max-points: 64, max-objects: 4,
 encryption-handling: full, mime: {header-value-depth: 32},
 libhtp: {default-config: {max-tx: 4, headers-limit: 16, meta-field-limit: 256,
                           compression-bomb-limit: 4096}}}
)";
constexpr std::array<std::string_view, 3> log_options{
    "",
    "{extended: yes, passwords: yes, dump-all-headers: both, md5: [body, subject], "
    "session-resumption: yes, http-body: yes, http-body-printable: yes, websocket-payload: yes, "
    "websocket-payload-printable: yes, string-log-limit: 8}",
    "{version: 2}"};

// A keyword is tested with each of these that it takes.
constexpr auto keyword_arguments =
    std::to_array<std::string_view>({"",
                                     "1",
                                     ">2",
                                     "1-6,8",
                                     "1,any",
                                     "1,all",
                                     "1,-1",
                                     "3,172,7",
                                     "60,2",
                                     "function 8, subfunction 4",
                                     "access read, address >2",
                                     "access write, address 2, value 1",
                                     "yes",
                                     "passive",
                                     "retr",
                                     "weak",
                                     "dup,!dup",
                                     "fin",
                                     "ok",
                                     "tls1.2",
                                     "1.2",
                                     "client_hello",
                                     "CONNECT",
                                     "alg_enc=5",
                                     "\"a\"",
                                     "<2030-01-01",
                                     "SETTINGS_INITIAL_WINDOW_SIZE>1",
                                     "4b324fc8-1670-01d3-1278-5a47bf6ee188,any_frag"});

Demand full_demand() {
    Demand demand{.keywords = {"file.data"},
                  .files = {.digests = {true, true, true}, .type = true},
                  .alerts_show_bodies = true};
    for (const Protocol* protocol : all_protocols()) {
        for (const StickyBuffer& row : protocol->buffers) demand.keywords.emplace(row.name);
        for (const TransactionKeyword& row : protocol->keywords) demand.keywords.emplace(row.name);
        demand.keywords.insert(fmt::format("{}.events", protocol->name));
        demand.keywords.insert(fmt::format("{}.hooks", protocol->name));
    }
    return demand;
}

void inspect_body(Body& body, bool final) {
    if (const auto window = body.window(final)) touch(window->bytes);
    body.mark_inspected(final);
}

}  // namespace

ProtocolKit::ProtocolKit(const Protocol& tested) : protocol{tested} {
    for (const Protocol* other : all_protocols())
        if (other->name == protocol.carries) carried = other;
    for (const TransactionKeyword& keyword : protocol.keywords)
        for (const std::string_view argument : keyword_arguments) try {
                tests.emplace_back(keyword.ready, keyword.compile(argument));
            } catch (const Error&) {
                continue;
            }
    for (const std::string_view yaml : log_options) {
        const Setting options = configs_.emplace_back(yaml).root();
        if (protocol.make_recorder != nullptr) recorders.push_back(protocol.make_recorder(options));
        if (protocol.make_describer != nullptr)
            describers.push_back(protocol.make_describer(options));
    }
}

const ParserFactory& ProtocolKit::factory(std::uint8_t setup) {
    setup &= FuzzPiece::low_limits | FuzzPiece::no_demand | FuzzPiece::ips;
    ParserFactory& factory = factories_[setup];
    if (factory || protocol.configure == nullptr) return factory;
    Demand demand = (setup & FuzzPiece::no_demand) != 0 ? Demand{} : full_demand();
    demand.ranges.memcap = (setup & FuzzPiece::low_limits) != 0 ? 4096 : 1 << 20;
    demand.inline_inspection = (setup & FuzzPiece::ips) != 0;
    const Config& section = configs_.emplace_back(
        (setup & FuzzPiece::low_limits) != 0 ? section_with_low_limits : usual_section);
    return factory = protocol.configure(section.root(), demand);
}

FuzzedFlow::FuzzedFlow(ProtocolKit& kit, const FuzzPiece& setup)
    : kit_{kit},
      transport_{kit.protocol.over_udp &&
                         (!kit.protocol.over_tcp || (setup.tag & FuzzPiece::udp) != 0)
                     ? Transport::udp
                     : Transport::tcp},
      is_midstream_{(setup.tag & FuzzPiece::midstream) != 0} {
    if (const ParserFactory& factory = kit.factory(setup.tag))
        parser_ = factory(memory_, {.transport = transport_,
                                    .note = Guarded{setup.bytes}.view(),
                                    .midstream = is_midstream_ && is_stream()});
    if (!parser_) finished_ = {true, true};
    if ((setup.tag & FuzzPiece::no_demand) == 0) conversation_.frames.wanted = UINT32_MAX;
}

void FuzzedFlow::take_turn(const FuzzPiece& turn) {
    const Direction direction =
        (turn.tag & FuzzPiece::from_server) != 0 ? Direction::to_client : Direction::to_server;
    conversation_.now += Seconds{1};
    if (!std::exchange(recognised_[direction], true)) recognise(direction, turn.bytes);
    if (finished_[direction]) return;
    if (!is_stream()) {
        if (turn.bytes.empty()) return;
        parse(direction, turn.bytes);
        conversation_.frames.marked[direction].clear();
    } else if ((turn.tag & FuzzPiece::gap) != 0) {
        Cursor size{turn.bytes};
        skip(direction,
             std::max<std::uint64_t>(size.remaining() < 4 ? size.le16() : size.le32(), 1));
    } else {
        const std::size_t step =
            (turn.tag & FuzzPiece::in_segments) != 0 ? (turn.tag >> 4U) + 1U : turn.bytes.size();
        for (Bytes rest = turn.bytes; !rest.empty(); rest = after(rest, step))
            send(direction, first(rest, step));
    }
    if (is_stream() && (turn.tag & FuzzPiece::end) != 0) finish(direction);
}

void FuzzedFlow::recognise(Direction direction, Bytes bytes) {
    if (kit_.protocol.recognise == nullptr || bytes.empty()) return;
    for (const bool likely : {false, true})
        kit_.protocol.recognise(
            {Guarded{bytes}.view(), direction, transport_, likely, is_midstream_});
}

void FuzzedFlow::send(Direction direction, Bytes bytes) {
    Side& side = sides_[direction];
    side.unused += bytes;
    Bytes rest = side.unused;
    while (!finished_[direction] && !rest.empty() && rest.size() >= side.needed) {
        const Parsed parsed = parse(direction, rest);
        if (parsed.failed) give_up(direction);
        rest = after(rest, parsed.used);
        side.offset += parsed.used;
        side.needed = parsed.needed;
        if (parsed.used == 0) break;
    }
    side.unused.erase(0, side.unused.size() - rest.size());
}

Parsed FuzzedFlow::parse(Direction direction, Bytes bytes) {
    Parsed parsed;
    {
        // To copy a long backlog for each call would itself be quadratic.
        const bool is_copied = bytes.size() <= 16384;
        const Guarded copy{is_copied ? bytes : Bytes{}};
        if (is_copied) bytes = copy.view();
        conversation_.parsing = direction;
        conversation_.frames.aim(direction, bytes, sides_[direction].offset);
        parsed = parser_->parse(conversation_, direction, bytes);
    }
    require(parsed.used <= bytes.size(), "the parser has used more bytes than it was given");
    require(!is_stream() || conversation_.transactions.size() < 2 * Conversation::most_transactions,
            "the parser opens transactions far past the point where the engine stops it");
    for (const Frame& frame : conversation_.frames.marked[direction])
        require(frame.offset <= sides_[direction].offset + bytes.size() &&
                    frame.size.value_or(0) <= INT64_MAX,
                "a frame lies outside the stream");
    after_call(direction);
    return parsed;
}

void FuzzedFlow::skip(Direction direction, std::uint64_t size) {
    Side& side = sides_[direction];
    size += side.unused.size();
    side = {.has_ended = side.has_ended, .offset = side.offset + size};
    conversation_.parsing = direction;
    if (!parser_->skip_gap(conversation_, direction, size)) finished_ = {true, true};
    after_call(direction);
}

void FuzzedFlow::finish(Direction direction) {
    if (finished_[direction] || std::exchange(sides_[direction].has_ended, true)) return;
    {
        const Guarded unused{sides_[direction].unused};
        conversation_.parsing = direction;
        conversation_.cut_short = is_midstream_;
        conversation_.frames.aim(direction, unused.view(), sides_[direction].offset);
        parser_->finish(conversation_, direction, unused.view());
    }
    // As at the reassembly depth; or else as at a reset, after which the connection may go on.
    if (conversation_.cut_short) give_up(direction);
    sides_[direction].offset += std::exchange(sides_[direction].unused, {}).size();
    sides_[direction].needed = 0;
    after_call(direction);
}

// The other direction goes on, and the engine completes transactions behind the parser's back.
void FuzzedFlow::give_up(Direction direction) {
    finished_[direction] = true;
    conversation_.transactions.complete_all(direction, kit_.protocol.complete(direction));
}

void FuzzedFlow::close() {
    if (is_stream())
        for (const Direction direction : both_directions) finish(direction);
    inspect_and_free(true);
}

void FuzzedFlow::after_call(Direction direction) {
    Requests& requests = conversation_.requests;
    requests.expect.reset();
    requests.join.clear();
    if (requests.stop_parsing || requests.bypass || requests.switch_protocol ||
        conversation_.transactions.size() > Conversation::most_transactions)
        finished_ = {true, true};
    std::erase_if(conversation_.frames.marked[direction],
                  [&](const Frame& frame) { return frame.ends_by(sides_[direction].offset); });
    inspect_and_free(false);
}

void FuzzedFlow::inspect_and_free(bool final) {
    conversation_.transactions.touch_all();
    conversation_.transactions.settle_due(Direction::to_server, [&](Transaction& transaction) {
        const bool is_complete = kit_.protocol.is_complete(transaction);
        const bool ends =
            final || (is_complete && std::ranges::all_of(transaction.files, &File::closed));
        for (const Direction direction : both_directions)
            if (std::exchange(transaction.notes.changed[direction], false) || ends)
                inspect(transaction, direction, ends);
        log(transaction, final || is_complete);
        return ends ? TransactionList::Fate::is_freed : TransactionList::Fate::rests;
    });
}

void FuzzedFlow::inspect(Transaction& transaction, Direction direction, bool final) {
    const Progress progress = transaction.progress[direction];
    require(progress <= kit_.protocol.complete(direction), "a progress without a name");
    transaction.events.for_each([&](std::size_t event) {
        require(event < kit_.protocol.events.size(), "an event without a name");
    });
    if (Body* body = transaction.body(direction)) inspect_body(*body, final);
    for (const Owned<File>& file : transaction.files) inspect_body(file->content, final);

    Progress& scanned = transaction.notes.scanned[direction];
    if (transaction.only_direction == opposite(direction) || (scanned > progress && !final)) return;
    // At the flow's end, rules see buffers that never became ready.
    const Progress reached = final ? kit_.protocol.complete(direction) : progress;
    read_buffers(kit_.protocol, transaction, direction, final ? 0 : scanned, reached);
    if (const Transaction* carried = transaction.carried(direction); carried && kit_.carried)
        read_buffers(*kit_.carried, *carried, direction, 0, kit_.carried->complete(direction));
    for (const auto& [ready, test] : kit_.tests)
        if (ready[direction] <= reached) test(transaction, direction);
    // An alert may come at any stage.
    if (!std::exchange(transaction.notes.inspected[direction], true) || final)
        for (const Describer& describe : kit_.describers) {
            if (describe) describe(begin(direction), transaction);
            if (describe) end();
        }
    scanned = static_cast<Progress>(progress + 1);
}

void FuzzedFlow::read_buffers(const Protocol& protocol, const Transaction& transaction,
                              Direction direction, Progress from, Progress to) {
    for (const StickyBuffer& row : protocol.buffers) {
        if (row.read == nullptr || row.ready[direction] < from || row.ready[direction] > to)
            continue;
        for (std::size_t index = 0; index == 0 || row.shape == StickyBuffer::Shape::multiple;
             ++index) {
            ByteBuffer scratch{memory_};
            const auto bytes = row.read(transaction, {direction, index, scratch});
            if (!bytes) break;
            touch(*bytes);
        }
    }
}

void FuzzedFlow::log(Transaction& transaction, bool final) {
    const Protocol& protocol = kit_.protocol;
    std::uint32_t bit = 1;
    for (const auto& recorder : kit_.recorders) {
        if ((transaction.notes.logged_by & bit) == 0 && (final || recorder->due(transaction))) {
            recorder->write(transaction, *this);
            transaction.notes.logged_by |= bit;
        }
        bit <<= 1U;
    }
    if (!final) return;
    if (protocol.request_header != nullptr)
        touch(protocol.request_header(transaction, "x-forwarded-for").value_or(""));
    if (protocol.export_certificates != nullptr)
        for (const Direction direction : both_directions) {
            ByteBuffer pem, summary;
            protocol.export_certificates(transaction, direction, pem, summary);
        }
}

JsonWriter& FuzzedFlow::begin_as(std::string_view /*type*/, Direction /*direction*/) {
    require(record_.empty(), "a record begins within another");
    json_.open();
    return json_;
}

void FuzzedFlow::end() {
    json_.close_line();
    logged_bytes_ += record_.size();
    if (checks_records_) require_json_lines(record_.view());
    record_.clear();
}

}  // namespace hornbill::fuzz
