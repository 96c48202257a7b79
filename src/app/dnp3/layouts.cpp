#include "app/dnp3/layouts.h"

#include <algorithm>
#include <utility>

namespace hornbill::dnp3 {
namespace library {
namespace {

using enum Field::Kind;
using enum Field::Size;

template <std::size_t count>
constexpr auto fields(const Field (&list)[count]) {  // NOLINT(*-avoid-c-arrays)
    return std::to_array(list);
}

// Only the three highest bits of a point's flags depend on its type.
constexpr auto flags_with(std::string_view bit5, std::string_view bit6, std::string_view bit7) {
    return fields({{"online", 1},
                   {"restart", 1},
                   {"comm_lost", 1},
                   {"remote_forced", 1},
                   {"local_forced", 1},
                   {bit5, 1},
                   {bit6, 1},
                   {bit7, 1}});
}

constexpr auto input_flags = flags_with("chatter_filter", "reserved", "state");
constexpr auto output_flags = flags_with("reserved0", "reserved1", "state");
constexpr auto counter_flags = flags_with("rollover", "discontinuity", "reserved0");
constexpr auto timed_counter_flags = flags_with("rollover", "discontinuity", "reserved1");
constexpr auto delta_flags = flags_with("rollover", "reserved0", "reserved1");
constexpr auto analog_flags = flags_with("over_range", "reference_err", "reserved0");
constexpr auto statistic_flags = flags_with("reserved0", "discontinuity", "reserved1");
constexpr auto double_bit_flags = fields({{"online", 1},
                                          {"restart", 1},
                                          {"comm_lost", 1},
                                          {"remote_forced", 1},
                                          {"local_forced", 1},
                                          {"chatter_filter", 1},
                                          {"state", 2}});

constexpr auto state1 = fields({{"state", 1}});
constexpr auto state2 = fields({{"state", 2}});
constexpr auto state8 = fields({{"state", 8}});
constexpr auto count16 = fields({{"count", 16}});
constexpr auto count32 = fields({{"count", 32}});
constexpr auto value8 = fields({{"value", 8}});
constexpr auto value16 = fields({{"value", 16, signed_number}});
constexpr auto value32 = fields({{"value", 32, signed_number}});
constexpr auto single_value = fields({{"value", 32, real}});
constexpr auto double_value = fields({{"value", 64, real}});
constexpr auto deadband16 = fields({{"deadband_value", 16}});
constexpr auto deadband32 = fields({{"deadband_value", 32}});
constexpr auto single_deadband = fields({{"deadband_value", 32, real}});
constexpr auto time16 = fields({{"timestamp", 16}});
constexpr auto time48 = fields({{"timestamp", 48}});
constexpr auto relative_time = fields({{"relative_time_ms", 16}});
constexpr auto interval = fields({{"interval", 32}});
constexpr auto long_interval = fields({{"interval_count", 32}, {"interval_units", 8}});
constexpr auto coarse_delay = fields({{"delay_secs", 16}});
constexpr auto fine_delay = fields({{"delay_ms", 16}});

// Commands
constexpr auto relay_block = fields({{"op_type", 4},
                                     {"qu", 1},
                                     {"cr", 1},
                                     {"tcc", 2},
                                     {"count", 8},
                                     {"ontime", 32},
                                     {"offtime", 32},
                                     {"status_code", 7},
                                     {"reserved", 1}});
constexpr auto pattern_mask = fields({{"point", 1}});
constexpr auto binary_command = fields({{"status_code", 7}, {"commanded_state", 1}});
constexpr auto analog_command = fields({{"status_code", 7}, {"reserved0", 1}});
constexpr auto commanded16 = fields({{"commanded_value", 16, signed_number}});
constexpr auto commanded32 = fields({{"commanded_value", 32, signed_number}});
constexpr auto single_commanded = fields({{"commanded_value", 32, real}});
constexpr auto double_commanded = fields({{"commanded_value", 64, real}});
constexpr auto control_status = fields({{"control_status", 8}});

// Files
constexpr auto file_identifier = fields({{"filename_size", 16, length},
                                         {"filetype_code", 8},
                                         {"attribute_code", 8},
                                         {"start_record", 16},
                                         {"end_record", 16},
                                         {"file_size", 32},
                                         {"created_timestamp", 48},
                                         {"permission", 16},
                                         {"file_id", 32},
                                         {"owner_id", 32},
                                         {"group_id", 32},
                                         {"file_function_code", 8},
                                         {"status_code", 8},
                                         {"filename", 0, text, counted},
                                         {"data_size", 16, length},
                                         {"data", 0, text, counted}});
constexpr auto file_login = fields({{"username_offset", 16},
                                    {"username_size", 16, length},
                                    {"password_offset", 16},
                                    {"password_size", 16, length},
                                    {"authentication_key", 32},
                                    {"username", 0, text, counted},
                                    {"password", 0, secret, counted}});
constexpr auto file_name_place = fields({{"filename_offset", 16}, {"filename_size", 16, length}});
constexpr auto file_command = fields({{"created", 48},
                                      {"permissions", 16},
                                      {"authentication_key", 32},
                                      {"file_size", 32},
                                      {"operational_mode", 16},
                                      {"maximum_block_size", 16}});
constexpr auto file_descriptor =
    fields({{"file_type", 16}, {"file_size", 32}, {"created_timestamp", 48}, {"permissions", 16}});
constexpr auto file_request = fields({{"request_id", 16}, {"filename", 0, text, counted}});
constexpr auto opened_file = fields(
    {{"file_handle", 32}, {"file_size", 32}, {"maximum_block_size", 16}, {"request_id", 16}});
constexpr auto file_block = fields({{"file_handle", 32}, {"block_number", 32}});
constexpr auto file_status = fields({{"status_code", 8}, {"optional_text", 0, text, rest}});
constexpr auto file_data = fields({{"file_data", 0, text, rest}});
constexpr auto file_specification = fields({{"file_specification", 0, text, rest}});

// Secure authentication. The arrow in the name of a binary field is Suricata's.
constexpr auto challenger = fields({{"csq", 32}, {"usr", 16}});
constexpr auto challenge =
    fields({{"mal", 8}, {"reason", 8}, {"data->challenge_data", 0, binary, rest}});
constexpr auto mac_value = fields({{"data->mac_value", 0, binary, rest}});
constexpr auto csq = fields({{"csq", 32}});
constexpr auto ksq = fields({{"ksq", 32}});
constexpr auto user_number = fields({{"user_number", 16}});
constexpr auto key_status = fields({{"key_wrap_alg", 8},
                                    {"key_status", 8},
                                    {"mal", 8},
                                    {"challenge_data_len", 16, length},
                                    {"data->challenge_data", 0, binary, counted},
                                    {"data->mac_value", 0, binary, rest}});
constexpr auto key_change = fields({{"usr", 16}, {"data->wrapped_key_data", 0, binary, rest}});
constexpr auto authentication_error = fields({{"sequence_number", 32},
                                              {"usr", 16},
                                              {"association_id", 16},
                                              {"error_code", 8},
                                              {"time_of_error", 48},
                                              {"error_text", 0, text, rest}});
constexpr auto key_method = fields({{"key_change_method", 8}});
constexpr auto certificate =
    fields({{"certificate_type", 8}, {"data->certificate", 0, binary, rest}});
constexpr auto user_status = fields({{"operation", 8},
                                     {"scs", 32},
                                     {"user_role", 16},
                                     {"user_role_expiry_interval", 16},
                                     {"username_len", 16, length},
                                     {"user_public_key_len", 16, length},
                                     {"certification_data_len", 16, length},
                                     {"username", 0, text, counted},
                                     {"data->user_public_key", 0, binary, counted},
                                     {"data->certification_data", 0, binary, counted}});
constexpr auto update_request = fields({{"username_len", 16, length},
                                        {"master_challenge_data_len", 16, length},
                                        {"username", 0, text, counted},
                                        {"data->master_challenge_data", 0, binary, counted}});
constexpr auto update_reply =
    fields({{"challenge_data_len", 16, length}, {"data->challenge_data", 0, binary, counted}});
constexpr auto update_key = fields({{"encrypted_update_key_len", 16, length},
                                    {"data->encrypted_update_key_data", 0, binary, counted}});
constexpr auto update_signature = fields({{"data->digital_signature", 0, binary, rest}});
constexpr auto update_confirmation = fields({{"data->mac", 0, binary, rest}});
constexpr auto statistic = fields({{"association_id", 16}, {"count_value", 32}});

// Others
constexpr auto attribute =
    fields({{"data_type", 8}, {"length", 8, length}, {"data", 0, text, counted}});
constexpr auto storage =
    fields({{"fill_percentage", 7}, {"overflow_state", 1}, {"group", 8}, {"variation", 8}});
constexpr auto private_object = fields({{"data->vendor_code", 32, text},
                                        {"object_id", 16},
                                        {"length", 16, length},
                                        {"data->data_objects", 0, binary, counted}});
constexpr auto data_set_traits = fields({{"rd", 1},
                                         {"wr", 1},
                                         {"st", 1},
                                         {"ev", 1},
                                         {"df", 1},
                                         {"padding0", 1},
                                         {"padding1", 1},
                                         {"padding2", 1}});
constexpr auto octet_string = fields({{"data", 0, text, variation}});

struct Row {
    constexpr std::pair<int, int> key() const { return {group, variation}; }
    constexpr bool fits() const {
        return layout[0].size() + layout[1].size() + layout[2].size() <= most_fields;
    }

    std::uint8_t group, variation;
    Layout layout;
};

constexpr std::uint8_t any_variation = 0;

constexpr auto rows = std::to_array<Row>({
    // Device attributes
    {0, any_variation, {attribute}},
    // Binary inputs and their events
    {1, 1, {state1}},
    {1, 2, {input_flags}},
    {2, 1, {state8}},
    {2, 2, {input_flags, time48}},
    {2, 3, {input_flags, time16}},
    // Double-bit inputs and their events
    {3, 1, {state2}},
    {3, 2, {double_bit_flags}},
    {4, 1, {double_bit_flags}},
    {4, 2, {double_bit_flags, time48}},
    {4, 3, {double_bit_flags, relative_time}},
    // Binary outputs, their events and commands
    {10, 1, {state1}},
    {10, 2, {output_flags}},
    {11, 1, {output_flags}},
    {11, 2, {output_flags, time48}},
    {12, 1, {relay_block}},
    {12, 2, {relay_block}},
    {12, 3, {pattern_mask}},
    {13, 1, {binary_command}},
    {13, 2, {binary_command, time48}},
    // Counters, frozen counters and their events
    {20, 1, {counter_flags, count32}},
    {20, 2, {counter_flags, count16}},
    {20, 3, {delta_flags, count32}},
    {20, 4, {delta_flags, count16}},
    {20, 5, {count32}},
    {20, 6, {count16}},
    {20, 7, {count32}},
    {20, 8, {count16}},
    {21, 1, {counter_flags, count32}},
    {21, 2, {counter_flags, count16}},
    {21, 3, {delta_flags, count32}},
    {21, 4, {delta_flags, count16}},
    {21, 5, {timed_counter_flags, count32, time48}},
    {21, 6, {timed_counter_flags, count16, time48}},
    {21, 7, {delta_flags, count32, time48}},
    {21, 8, {delta_flags, count16, time48}},
    {21, 9, {count32}},
    {21, 10, {count16}},
    {21, 11, {count32}},
    {21, 12, {count16}},
    {22, 1, {counter_flags, count32}},
    {22, 2, {counter_flags, count16}},
    {22, 3, {delta_flags, count32}},
    {22, 4, {delta_flags, count16}},
    {22, 5, {delta_flags, count32, time48}},
    {22, 6, {counter_flags, count16, time48}},
    {22, 7, {delta_flags, count32, time48}},
    {22, 8, {delta_flags, count16, time48}},
    {23, 1, {counter_flags, count32}},
    {23, 2, {delta_flags, count16}},
    {23, 3, {delta_flags, count32}},
    {23, 4, {delta_flags, count16}},
    {23, 5, {counter_flags, count32, time48}},
    {23, 6, {counter_flags, count16, time48}},
    {23, 7, {delta_flags, count32, time48}},
    {23, 8, {delta_flags, count16, time48}},
    // Analog inputs, frozen ones, their events and deadbands
    {30, 1, {analog_flags, value32}},
    {30, 2, {analog_flags, value16}},
    {30, 3, {value32}},
    {30, 4, {value16}},
    {30, 5, {analog_flags, single_value}},
    {30, 6, {analog_flags, double_value}},
    {31, 1, {analog_flags, value32}},
    {31, 2, {analog_flags, value16}},
    {31, 3, {analog_flags, value32, time48}},
    {31, 4, {analog_flags, value16, time48}},
    {31, 5, {value32}},
    {31, 6, {value16}},
    {31, 7, {analog_flags, single_value}},
    {31, 8, {analog_flags, double_value}},
    {32, 1, {analog_flags, value32}},
    {32, 2, {analog_flags, value16}},
    {32, 3, {analog_flags, value32, time48}},
    {32, 4, {analog_flags, value16, time48}},
    {32, 5, {analog_flags, single_value}},
    {32, 6, {analog_flags, double_value}},
    {32, 7, {analog_flags, single_value, time48}},
    {32, 8, {analog_flags, double_value, time48}},
    {33, 1, {analog_flags, value32}},
    {33, 2, {analog_flags, value16}},
    {33, 3, {analog_flags, value32, time48}},
    {33, 4, {analog_flags, value16, time48}},
    {33, 5, {analog_flags, single_value}},
    {33, 6, {analog_flags, double_value}},
    {33, 7, {analog_flags, single_value, time48}},
    {33, 8, {analog_flags, double_value, time48}},
    {34, 1, {deadband16}},
    {34, 2, {deadband32}},
    {34, 3, {single_deadband}},
    // Analog outputs, their commands and events
    {40, 1, {analog_flags, value32}},
    {40, 2, {analog_flags, value16}},
    {40, 3, {analog_flags, single_value}},
    {40, 4, {analog_flags, double_value}},
    {41, 1, {value32, control_status}},
    {41, 2, {value16, control_status}},
    {41, 3, {single_value, control_status}},
    {41, 4, {double_value, control_status}},
    {42, 1, {analog_flags, value32}},
    {42, 2, {analog_flags, value16}},
    {42, 3, {analog_flags, value32, time48}},
    {42, 4, {analog_flags, value16, time48}},
    {42, 5, {analog_flags, single_value}},
    {42, 6, {analog_flags, double_value}},
    {42, 7, {analog_flags, single_value, time48}},
    {42, 8, {analog_flags, double_value, time48}},
    {43, 1, {analog_command, commanded32}},
    {43, 2, {analog_command, commanded16}},
    {43, 3, {analog_command, commanded32, time48}},
    {43, 4, {analog_command, commanded16, time48}},
    {43, 5, {analog_command, single_commanded}},
    {43, 6, {analog_command, double_commanded}},
    {43, 7, {analog_command, single_commanded, time48}},
    {43, 8, {analog_command, double_commanded, time48}},
    // Times and delays
    {50, 1, {time48}},
    {50, 2, {time48, interval}},
    {50, 3, {time48}},
    {50, 4, {time48, long_interval}},
    {51, 1, {time48}},
    {51, 2, {time48}},
    {52, 1, {coarse_delay}},
    {52, 2, {fine_delay}},
    // Files
    {70, 1, {file_identifier}},
    {70, 2, {file_login}},
    {70, 3, {file_name_place, file_command, file_request}},
    {70, 4, {opened_file, file_status}},
    {70, 5, {file_block, file_data}},
    {70, 6, {file_block, file_status}},
    {70, 7, {file_name_place, file_descriptor, file_request}},
    {70, 8, {file_specification}},
    // Internal indications, storage and others
    {80, 1, {state1}},
    {81, 1, {storage}},
    {83, 1, {private_object}},
    {86, 2, {data_set_traits}},
    {102, 1, {value8}},
    // Octet strings and virtual terminals
    {110, any_variation, {octet_string}},
    {111, any_variation, {octet_string}},
    {112, any_variation, {octet_string}},
    {113, any_variation, {octet_string}},
    // Secure authentication and its statistics
    {120, 1, {challenger, challenge}},
    {120, 2, {challenger, mac_value}},
    {120, 3, {csq, user_number}},
    {120, 4, {user_number}},
    {120, 5, {ksq, user_number, key_status}},
    {120, 6, {ksq, key_change}},
    {120, 7, {authentication_error}},
    {120, 8, {key_method, certificate}},
    {120, 9, {mac_value}},
    {120, 10, {key_method, user_status}},
    {120, 11, {key_method, update_request}},
    {120, 12, {ksq, user_number, update_reply}},
    {120, 13, {ksq, user_number, update_key}},
    {120, 14, {update_signature}},
    {120, 15, {update_confirmation}},
    {121, 1, {statistic_flags, statistic}},
    {122, 1, {statistic_flags, statistic}},
    {122, 2, {statistic_flags, statistic, time48}},
});
static_assert(std::ranges::is_sorted(rows, {}, &Row::key) && std::ranges::all_of(rows, &Row::fits));

}  // namespace
}  // namespace library

const Layout* find_layout(std::uint8_t group, std::uint8_t variation) {
    using library::Row;
    for (const int listed_as : {variation, library::any_variation}) {
        const auto found = std::ranges::equal_range(
            library::rows, std::pair<int, int>{group, listed_as}, {}, &Row::key);
        if (!found.empty()) return &found.front().layout;
    }
    return nullptr;
}

}  // namespace hornbill::dnp3
