// A Lua script, as rules and outputs see it. This is the folder's only public header.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/messages.h"
#include "base/stats.h"
#include "protocol/packet_context.h"

namespace hornbill::lua {

#ifdef HAVE_LUA
inline constexpr bool is_built_in = true;
#else
inline constexpr bool is_built_in = false;
#endif

// Its text starts with the script's file and, where that is known, the line.
struct Failure : Error {
    enum class Kind : std::uint8_t { other, blocked_function, instruction_limit, memory_limit };

    Failure(Kind of, std::string_view text) : Error{"{}", text}, kind{of} {}

    Kind kind;
};

struct RuleView {
    std::string_view action, message, category;
    std::uint32_t gid, sid, rev, priority;
};

// What the libraries show during one call. Any part may be missing.
struct Scene {
    static Scene of(const PacketContext& context, const Transaction* transaction = nullptr) {
        return {.context = &context,
                .flow = context.flow,
                .protocols = context.protocols,
                .variables = context.variables,
                .transaction = transaction,
                .flow_has_alerted = context.flow != nullptr && context.flow->alerted};
    }

    const PacketContext* context = nullptr;
    const Flow* flow = nullptr;
    const FlowProtocols* protocols = nullptr;
    const FlowVariables* variables = nullptr;
    const Transaction* transaction = nullptr;
    const File* file = nullptr;
    std::optional<RuleView> rule{};
    std::span<const std::uint64_t> byte_variables{};
    bool flow_has_alerted = false;
};

// What only a rule's script can reach. An Error from these becomes an error in the script.
class RuleHost {
public:
    enum class Addition : std::int8_t { failed = -1, was_there = 0, added = 1 };

    virtual void declare_variable(VariableName::Kind kind, std::string_view name) = 0;
    virtual const VariableName& variable(VariableName::Kind kind, std::string_view name) = 0;
    virtual void map_byte_variable(std::string_view name) = 0;
    // Its place in `Scene::byte_variables`.
    virtual std::size_t byte_variable(std::string_view name) = 0;
    // Whether there is such a set of strings that the script may add to.
    virtual bool open_set(std::string_view name) = 0;
    virtual Addition add_to_set(std::string_view name, Bytes value) = 0;

protected:
    ~RuleHost() = default;
};

struct Environment {
    const ProtocolList& protocols;
    std::string log_directory;
    Messages* messages = nullptr;  // for `suricata.log`
    RuleHost* host = nullptr;
    bool is_sandboxed = false;
    std::uint64_t most_bytes = 0, most_instructions = 0;  // in one call; 0 is no limit
    std::string module_path{}, c_module_path{};           // outside the sandbox
};

// An entry of the table that `init` returns.
struct Need {
    std::string key;
    std::vector<std::string> texts;  // the value, or its elements, as far as they are text
    bool is_true;
};

// What an output's `log` is given.
struct LogArguments {
    struct Piece {
        Bytes data;
        Direction direction;
        bool opens, closes;
    };

    std::optional<std::uint64_t> transaction{};
    std::optional<Piece> piece{};
    const Stats *stats = nullptr, *previous_stats = nullptr;
};

// It has one state, so only one thread at a time may call it. A call that fails throws a Failure,
// and the script can be called again.
class Script {
public:
    virtual ~Script() = default;

    virtual bool has_function(const char* name) = 0;
    virtual std::vector<Need> init() = 0;
    // For `thread_init`, `setup` and `deinit`.
    virtual void call(const char* name) = 0;
    // What it holds by now does not count against the memory of later calls.
    virtual void finish_loading() = 0;

    virtual bool match(const Scene& scene) = 0;
    // Returns false to leave the bytes as they are.
    virtual bool transform(Bytes in, std::span<const std::string> arguments, ByteBuffer& out) = 0;
    virtual void log(const Scene& scene, const LogArguments& arguments) = 0;

    virtual bool mentions(std::string_view text) const = 0;
    // The buffers that its libraries need the parsers to fill, for `Demand::keywords`.
    virtual const std::set<std::string>& buffers_needed() const = 0;
};

using SourceReader = std::function<std::string(const std::string& path, std::size_t size_limit)>;

// Reads the file and runs its top level. Throws an Error, also in a build without Lua.
std::unique_ptr<Script> load_script(const std::string& path, Environment environment,
                                    const SourceReader& read = read_text_file);

// Tells the user of the first failure of each kind. The rest are only counted.
class FailureLog {
public:
    using Reasons = std::map<Failure::Kind, std::string>;

    bool is_first(const Failure& failure) {
        return reasons_.try_emplace(failure.kind, failure.what()).second;
    }
    const Reasons& reasons() const { return reasons_; }

private:
    Reasons reasons_;
};

}  // namespace hornbill::lua
