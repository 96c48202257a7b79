// The messages of Suricata's control socket, which is what `suricatasc` speaks.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "codec/json.h"

struct json_t;  // NOLINT(readability-identifier-naming)

namespace hornbill {

using ParsedJson = std::unique_ptr<json_t, void (*)(json_t*)>;

// Takes one message off the front. Null if it is not all there yet. Throws an Error if it is no
// JSON.
ParsedJson take_message(std::string& received);

// Each throws an Error for a value of the wrong kind.
class CommandArguments {
public:
    explicit CommandArguments(const json_t* object) : object_{object} {}

    std::string text(const char* name) const;
    bool flag(const char* name) const;
    std::optional<std::uint32_t> number(const char* name) const;
    std::uint64_t large_number(const char* name) const;

private:
    const json_t* object_;
};

// It writes the reply's message as one bare value, or throws an Error for a refusal.
using ControlCommand = std::function<void(const CommandArguments&, JsonWriter&)>;
using ControlCommands = std::map<std::string, ControlCommand, std::less<>>;

// The server's side of one connection.
class ControlSession {
public:
    explicit ControlSession(const ControlCommands& commands) : commands_{&commands} {}

    // Returns the replies to the requests that these bytes complete.
    std::string answer(Bytes bytes);
    // After what cannot be a request.
    bool is_over() const { return is_over_; }

private:
    void greet(const json_t* hello);
    void carry_out(const json_t* request, JsonWriter& message) const;

    const ControlCommands* commands_;
    std::string received_;
    std::string version_;  // empty until the client has told it
    bool is_over_ = false;
};

}  // namespace hornbill
