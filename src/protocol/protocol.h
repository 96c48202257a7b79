// Everything that the engine knows of an application protocol.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "config/row.h"
#include "protocol/keyword.h"
#include "protocol/line_writer.h"
#include "protocol/parser.h"
#include "protocol/record.h"
#include "protocol/script_support.h"

namespace hornbill {

class KeyStore;

// The first bytes of one direction of a stream, or a datagram.
struct Sample {
    Bytes bytes;
    Direction direction;
    Transport transport;
    // The flow uses one of the protocol's detection ports, or the protocol is expected: it was
    // announced, or seen in the other direction. A weak signature should count only then.
    bool likely;
    bool midstream = false;       // the capture may have begun anywhere, and with either end
    bool ports_reversed = false;  // only the supposed client uses a detection port
};

enum class Recognition : std::uint8_t {
    no,
    undecided,  // it needs more bytes
    yes,
    reversed,  // yes, but the sender has the other role: the capture began in mid-flow
};

// What the rules and outputs use, so that a parser can skip the rest.
struct Demand {
    // The names of buffers and keywords. `file.data` is there if any rule reads files, and
    // `PROTOCOL.events` if any tests an event of that protocol, `PROTOCOL.hooks` if any names a
    // stage, and `PROTOCOL.scripts` if a script has loaded its library.
    std::set<std::string, std::less<>> keywords;
    std::array<FrameTypes, 64> frames{};  // by the place of the protocol in the list
    FileNeeds files;
    // With the file store on: how much of a file it wants, if not the usual; 0 is all.
    std::optional<std::uint64_t> file_store_depth;
    RangeLimits ranges{};
    bool alerts_show_bodies = false;
    bool inline_inspection = false;
    const KeyStore* keys = nullptr;  // it outlives the parsers

    bool operator==(const Demand&) const = default;
    bool uses(std::string_view keyword) const { return keywords.contains(keyword); }
    File::Settings file_settings(std::uint32_t minimal_inspect_size = 0,
                                 std::uint32_t inspect_window = 4096) const {
        return {{minimal_inspect_size, inspect_window, inline_inspection, uses("file.data")},
                files};
    }
};

// All workers share it, and it outlives the parsers that it makes.
using ParserFactory = std::function<Owned<Parser>(Memory&, const Connection&)>;

struct Protocol {
    // In `app_proto`, in rule headers, under `app-layer.protocols` and under EVE's `types`.
    std::string_view name;
    // A second name in rule headers, such as `http1`.
    std::string_view rule_alias{};
    // Other protocols whose rules apply to its flows too, as those of `http` do to `http2`.
    std::array<std::string_view, 2> also_matches{};
    // A protocol whose keywords read the `carried` message of its transactions.
    std::string_view carries{};
    // The protocol whose settings and EVE entry it goes by, if it has none of its own.
    std::string_view configured_as{};
    // The `event_type` of its records, if that is not its name.
    std::string_view record_type{};
    bool enabled_by_default = true;

    bool over_tcp = false;
    bool over_udp = false;
    // The default of `detection-ports.dp`.
    std::string_view ports{};
    std::string_view udp_ports{};  // if they differ
    // That rules know it by, if it is not the first of those.
    std::uint16_t usual_port = 0;
    // The server never speaks first, so its bytes wait until the client's are recognised.
    bool client_speaks_first = false;
    // Null for a protocol that is only ever announced, by a `Switch` or an `Expectation`.
    Recognition (*recognise)(const Sample&) = nullptr;
    // For one that announces connections. Readers call it for every TCP segment, of any flow: the
    // server port that this seems to name. An `Expectation` counts only if it was foreseen.
    std::int32_t (*foresee)(Bytes segment, bool on_own_port) = nullptr;
    static constexpr std::int32_t no_port = -1;   // GCC takes longer to return a small optional
    static constexpr std::uint16_t any_port = 0;  // it names several, or may go on to name one

    // The name of each progress. The last one means complete.
    PerDirection<std::span<const std::string_view>> stages;
    std::span<const std::string_view> events{};
    // The engine adds the frame `stream` to those of a protocol over TCP.
    std::span<const std::string_view> frames{};
    std::span<const StickyBuffer> buffers{};
    std::span<const TransactionKeyword> keywords{};
    // When its files can be read.
    Readiness files_ready{never, never};
    ScriptSupport scripts{};

    // Its limits that can keep something from being inspected.
    std::span<const CounterRow> limits{};
    // Its own keys under `app-layer.protocols.NAME`, and those of its entry under EVE's `types`.
    SettingRows settings{};
    SettingRows record_settings{};

    // Takes the protocol's section of `app-layer.protocols`. Null if it is only recognised.
    ParserFactory (*configure)(const Setting& section, const Demand& demand) = nullptr;
    // Takes its entry under an EVE output's `types`. Null if it has no record of its own.
    std::unique_ptr<Recorder> (*make_recorder)(const Setting& options) = nullptr;
    // Takes the `alert` entry under `types`, or an absent setting. Optional.
    Describer (*make_describer)(const Setting& alert_options) = nullptr;
    // For `tls-store`: appends the chain that one side has sent as PEM, and lines that describe its
    // first certificate. Returns false if there is none. Optional.
    bool (*export_certificates)(const Transaction&, Direction, ByteBuffer& pem,
                                ByteBuffer& summary) = nullptr;
    // The value of a request header, for `xff`. Optional.
    std::optional<Bytes> (*request_header)(const Transaction&, std::string_view name) = nullptr;
    // Takes the entry `NAME-log` of `outputs`. Optional.
    std::unique_ptr<LineWriter> (*make_line_writer)(const Setting& entry) = nullptr;
    // For `http-body-data`: what has come of a body since the last call. Optional.
    Bytes (*take_body)(Transaction&, Direction) = nullptr;

    constexpr Progress complete(Direction direction) const {
        return static_cast<Progress>(stages[direction].size() - 1);
    }
    bool is_complete(const Transaction& transaction) const {
        return transaction.progress.to_server == complete(Direction::to_server) &&
               transaction.progress.to_client == complete(Direction::to_client);
    }
};

// In the order in which they are tried on a new flow.
using Protocols = std::span<const Protocol* const>;

}  // namespace hornbill
