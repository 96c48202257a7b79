#include "service/control_protocol.h"

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

// Half a word, a number or a character is an error of another kind than an early end.
bool may_be_cut_short(std::string_view text, const json_error_t& error) {
    const std::size_t left = text.size() - static_cast<std::size_t>(error.position);
    if (json_error_code(&error) == json_error_premature_end_of_input) return true;
    if (json_error_code(&error) == json_error_invalid_utf8) return left < 4;
    return left == 0 && trim(text).starts_with('{');
}

}  // namespace

ParsedJson take_message(std::string& received) {
    json_error_t error{};
    ParsedJson message{json_loadb(received.data(), received.size(), JSON_DISABLE_EOF_CHECK, &error),
                       json_decref};
    if (message) {
        received.erase(0, static_cast<std::size_t>(error.position));
    } else if (!may_be_cut_short(received, error)) {
        throw Error{"this is not JSON: {}", error.text};
    }
    return message;
}

std::string CommandArguments::text(const char* name) const {
    const char* value = json_string_value(json_object_get(object_, name));
    if (value == nullptr) throw Error{"{} must be given, as a string", name};
    return value;
}

bool CommandArguments::flag(const char* name) const {
    const json_t* value = json_object_get(object_, name);
    if (value != nullptr && !json_is_boolean(value)) throw Error{"{} is not true or false", name};
    return json_is_true(value);
}

std::optional<std::uint32_t> CommandArguments::number(const char* name) const {
    const json_t* value = json_object_get(object_, name);
    if (value == nullptr) return std::nullopt;
    if (!json_is_integer(value) || !std::in_range<std::uint32_t>(json_integer_value(value)))
        throw Error{"{} is not a whole number of 32 bits", name};
    return static_cast<std::uint32_t>(json_integer_value(value));
}

std::uint64_t CommandArguments::large_number(const char* name) const {
    const json_t* value = json_object_get(object_, name);
    if (!json_is_integer(value) || json_integer_value(value) < 0)
        throw Error{"{} must be given, as a whole number", name};
    return static_cast<std::uint64_t>(json_integer_value(value));
}

std::string ControlSession::answer(Bytes bytes) {
    constexpr std::size_t longest_request = 65536;
    received_ += bytes;
    std::string replies;
    while (!is_over_) {
        ByteBuffer message;
        JsonWriter json{message};
        bool is_understood = false;
        bool is_granted = true;
        try {
            const ParsedJson request = take_message(received_);
            if (!request && received_.size() > longest_request) throw Error{"this is too long"};
            if (!request) break;
            is_understood = !version_.empty();
            if (is_understood) {
                carry_out(request.get(), json);
            } else {
                greet(request.get());
            }
        } catch (const std::exception& failure) {
            is_granted = false;
            is_over_ = !is_understood;
            message.clear();
            json.text(failure.what());
        }
        replies +=
            fmt::format(R"({{{}{}"return":"{}"}}{})", message.empty() ? "" : R"("message":)",
                        message.view(), is_granted ? "OK" : "NOK", version_ == "0.1" ? "" : "\n");
    }
    return replies;
}

void ControlSession::greet(const json_t* hello) {
    const std::string version = CommandArguments{hello}.text("version");
    if (version != "0.1" && version != "0.2") throw Error{"the version must be 0.1 or 0.2"};
    version_ = version;
}

void ControlSession::carry_out(const json_t* request, JsonWriter& message) const {
    const std::string name = CommandArguments{request}.text("command");
    if (name == "command-list" || name == "help") {
        message.open();
        message.number("count", commands_->size() + 2);
        message.open_array("commands");
        message.text("command-list");
        message.text("help");
        for (const auto& [known, command] : *commands_) message.text(known);
        message.close_array();
        message.close();
    } else if (const auto found = commands_->find(name); found != commands_->end()) {
        found->second(CommandArguments{json_object_get(request, "arguments")}, message);
    } else {
        throw Error{"Unknown command"};
    }
}

}  // namespace hornbill
