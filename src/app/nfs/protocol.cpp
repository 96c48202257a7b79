#include "app/nfs/protocol.h"

#include "app/common/plain_recorder.h"
#include "app/nfs/eve.h"
#include "app/nfs/parser.h"
#include "app/nfs/recognition.h"
#include "app/nfs/versions.h"
#include "base/error.h"
#include "base/text.h"
#include "protocol/comparison.h"

namespace hornbill::nfs {
namespace {

// Unlike those of other keywords, these ranges include both of their ends.
std::function<bool(std::uint32_t)> compile_number(std::string_view text) {
    const std::size_t arrows = text.find("<>");
    const std::size_t at = std::min(arrows, text.find('-'));
    if (at == std::string_view::npos)
        return [test = Comparison{text, UINT32_MAX}](std::uint32_t value) {
            return test.holds(value);
        };
    std::string_view low_text = text.substr(0, at);
    const bool negated = consume(low_text, "!");
    const std::uint64_t low = parse_number(low_text, UINT32_MAX);
    const std::uint64_t high = parse_number(text.substr(at + (at == arrows ? 2 : 1)), UINT32_MAX);
    if (low > high) throw Error{"no value lies in the range '{}'", text};
    return [=](std::uint32_t value) { return (value >= low && value <= high) != negated; };
}

TransactionTest compile_procedure(std::string_view argument) {
    return [holds = compile_number(argument)](const Transaction& transaction, Direction,
                                              Witness seen) {
        const Exchange& exchange = as_exchange(transaction);
        return holds(seen(exchange.procedure)) ||
               (exchange.transfer && exchange.transfer->committed && holds(version3_commit));
    };
}

TransactionTest compile_version(std::string_view argument) {
    return [holds = compile_number(argument)](const Transaction& transaction, Direction,
                                              Witness seen) {
        return holds(seen(as_exchange(transaction).version));
    };
}

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"nfs_procedure", "The number of the procedure, or in version 4 of the operation",
     in_request(0), compile_procedure},
    {"nfs.version", "The version", in_request(0), compile_version, "nfs_version"},
});

}  // namespace

constinit const Protocol protocol{
    .name = "nfs",
    .over_tcp = true,
    .over_udp = true,
    .ports = "2049",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .keywords = keywords,
    .files_ready = {0, 0},
    .limits = limit_rows,
    .settings = setting_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::nfs
