#include "commands/ctl/command.h"

#include <fmt/format.h>
#include <jansson.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"
#include "service/control_protocol.h"
#include "service/settings.h"

namespace hornbill {
namespace {

// The names of the arguments that are given by position.
std::vector<std::string_view> parameters_of(std::string_view command) {
    if (command == "pcap-file" || command == "pcap-file-continuous")
        return {"filename", "output-dir"};
    if (command == "iface-stat") return {"iface"};
    if (command == "conf-get") return {"variable"};
    if (command == "dataset-add" || command == "dataset-remove" || command == "dataset-lookup")
        return {"setname", "settype", "datavalue"};
    if (command == "dataset-add-json") return {"setname", "settype", "datavalue", "datajson"};
    if (command == "dataset-clear") return {"setname", "settype"};
    if (command == "add-hostbit") return {"ipaddress", "hostbit", "expire"};
    if (command == "remove-hostbit") return {"ipaddress", "hostbit"};
    if (command == "list-hostbit") return {"ipaddress"};
    if (command == "memcap-set") return {"config", "memcap"};
    if (command == "memcap-show") return {"config"};
    if (command == "get-flow-stats-by-id") return {"flow_id"};
    return {};
}

std::string request_for(const std::vector<std::string>& words) {
    if (words.empty()) throw Error{"name a command; `hornbill ctl help` lists them"};
    const std::vector<std::string_view> parameters = parameters_of(words[0]);
    if (words.size() <= parameters.size())
        throw Error{"{} takes: {}", words[0], fmt::join(parameters, " ")};
    ByteBuffer request;
    JsonWriter json{request};
    json.open();
    json.text("command", words[0]);
    json.open("arguments");
    for (std::size_t index = 0; index + 1 < words.size(); ++index) {
        const std::string& word = words[index + 1];
        if (index < parameters.size()) {
            // The engine has another working directory.
            const bool is_path = words[0].starts_with("pcap-file") && !word.empty();
            json.key(parameters[index]);
            const auto number = parse_integer<std::uint64_t>(word);
            if (number && (parameters[index] == "expire" || parameters[index] == "flow_id")) {
                json.number(*number);
            } else {
                json.text(is_path ? std::filesystem::absolute(word).string() : word);
            }
            continue;
        }
        const auto [name, value, has_value] = cut(word, '=');
        if (!has_value) throw Error{"'{}' is one word too many, and not NAME=VALUE", word};
        json.key(name);
        if (const auto number = parse_integer<std::uint64_t>(value)) {
            json.number(*number);
        } else if (value == "true" || value == "false") {
            json.raw(value);
        } else {
            json.text(value);
        }
    }
    json.close();
    json.close_line();
    return std::string{request.view()};
}

ParsedJson exchange(int socket, std::string_view request) {
    if (send(socket, request.data(), request.size(), MSG_NOSIGNAL) < 0)
        throw Error{"cannot send the command: {}", last_error()};
    std::string received;
    for (std::array<char, 65536> bytes{}; !received.ends_with('\n');) {
        const ssize_t count = read(socket, bytes.data(), bytes.size());
        if (count <= 0) throw Error{"the engine has closed the connection without a reply"};
        received.append(bytes.data(), static_cast<std::size_t>(count));
    }
    ParsedJson reply = take_message(received);
    if (const CommandArguments members{reply.get()}; members.text("return") != "OK")
        throw Error{"{}", members.text("message")};
    return reply;
}

void send_command(const Invocation& call) {
    const std::string request = request_for(call.options.operands);
    const std::string path = ServiceSettings{call.load_config().root()}.socket_path();
    const Descriptor socket = connect_to_unix_socket(path, SOCK_STREAM);
    if (!socket)
        throw Error{"cannot reach the engine at {}: {}; name its socket with -c or --unix-socket=",
                    path, last_error()};
    exchange(socket.get(), R"({"version":"0.2"})");
    const ParsedJson reply = exchange(socket.get(), request);
    const json_t* message = json_object_get(reply.get(), "message");
    if (json_is_string(message)) {
        fmt::print("{}\n", printable(json_string_value(message)));
    } else {
        json_dumpf(message, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        fmt::print("\n");
    }
}

}  // namespace

constinit const Command ctl_command{
    .name = "ctl",
    .synopsis = "[OPTIONS] COMMAND [ARGUMENTS]",
    .help = "control a running engine",
    .run = send_command,
};

}  // namespace hornbill
