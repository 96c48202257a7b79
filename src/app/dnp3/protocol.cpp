#include "app/dnp3/protocol.h"

#include <algorithm>

#include "app/common/fields.h"
#include "app/common/secrets.h"
#include "app/dnp3/eve.h"
#include "app/dnp3/fragment.h"
#include "app/dnp3/parser.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::dnp3 {
namespace {

constexpr auto function_names = std::to_array<NamedValue>({
    {"confirm", 0},
    {"read", 1},
    {"write", 2},
    {"select", 3},
    {"operate", 4},
    {"direct_operate", 5},
    {"direct_operate_nr", 6},
    {"immed_freeze", 7},
    {"immed_freeze_nr", 8},
    {"freeze_clear", 9},
    {"freeze_clear_nr", 10},
    {"freeze_at_time", 11},
    {"freeze_at_time_nr", 12},
    {"cold_restart", 13},
    {"warm_restart", 14},
    {"initialize_data", 15},
    {"initialize_appl", 16},
    {"start_appl", 17},
    {"stop_appl", 18},
    {"save_config", 19},
    {"enable_unsolicited", 20},
    {"disable_unsolicited", 21},
    {"assign_class", 22},
    {"delay_measure", 23},
    {"record_current_time", 24},
    {"open_file", 25},
    {"close_file", 26},
    {"delete_file", 27},
    {"get_file_info", 28},
    {"authenticate_file", 29},
    {"abort_file", 30},
    {"activate_config", 31},
    {"authenticate_req", 32},
    {"authenticate_err", 33},
    {"response", 129},
    {"unsolicited_response", 130},
    {"authenticate_resp", 131},
});

std::optional<Bytes> read_data(const Transaction& transaction, const BufferRequest& /*request*/) {
    const ByteBuffer& data = as_fragment(transaction).data;
    return data.empty() ? std::nullopt : std::optional{data.view()};
}

std::uint64_t parse_indicator(std::string_view word) {
    if (!word.empty() && is_digit(word[0])) return parse_number(word, UINT16_MAX);
    for (const auto& [name, bit] : indicator_names)
        if (equals_nocase(name, word)) return bit;
    throw Error{"'{}' is not an internal indication", word};
}

TransactionTest compile_indicators(std::string_view argument) {
    if (argument.empty()) throw Error{"it needs an internal indication, such as device_restart"};
    std::uint64_t wanted = 0;
    for (const std::string_view word : split(argument, ',')) wanted |= parse_indicator(word);
    return [wanted](const Transaction& transaction, Direction, Witness seen) {
        const auto indicators = as_fragment(transaction).indicators();
        seen.tell("{:#06x}", indicators);
        return (indicators & wanted) != 0;
    };
}

TransactionTest compile_object(std::string_view argument) {
    const Halves numbers = cut(argument, ',');
    if (!numbers.found) throw Error{"'{}' should read GROUP,VARIATION", argument};
    const std::uint64_t group = parse_number(numbers.before, UINT8_MAX);
    const std::uint64_t variation = parse_number(numbers.after, UINT8_MAX);
    return [group, variation](const Transaction& transaction, Direction, Witness seen) {
        return std::ranges::any_of(as_fragment(transaction).objects, [&](const Object& object) {
            seen.tell("{},{}", object.group, object.variation);
            return object.group == group && object.variation == variation;
        });
    };
}

// Rules do not wait for a fragment's last frame.
constexpr Readiness from_first_frame{0, 0};

constexpr auto buffers = std::to_array<StickyBuffer>({
    {.name = "dnp3.data",
     .help = "The application fragment, reassembled and without CRCs",
     .ready = from_first_frame,
     .read = read_data,
     .aliases = {"dnp3_data"}},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"dnp3_func", "The application's function code, such as 2 or write", from_first_frame,
     compare_field<&Fragment::function, UINT8_MAX, function_names>, "dnp3.func"},
    {"dnp3_ind", "Any of these internal indications in a response, such as device_restart",
     from_first_frame, compile_indicators, "dnp3.ind"},
    {"dnp3_obj", "The group and variation of any object, such as 12,1", from_first_frame,
     compile_object, "dnp3.obj"},
});

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "dnp3",
#include "app/dnp3/library.lua.inc"
    },
});

}  // namespace

constinit const Protocol protocol{
    .name = "dnp3",
    .enabled_by_default = false,
    .over_tcp = true,
    .ports = "20000",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .scripts = {.libraries = script_libraries, .describe_details = describe_for_scripts},
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::dnp3
