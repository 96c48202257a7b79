// The Lua script of a `lua` keyword or of a `luaxform`.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lua/script.h"
#include "rules/rule.h"

namespace hornbill {

class RuleBuilder;
class RuleContext;

lua::RuleView view_of(const Rule& rule);

// All workers share its one state, and call it in the one total order. So it may keep whatever it
// likes between calls, and what it answers does not depend on which flows share a worker.
class RuleScript final : lua::RuleHost {
public:
    enum class Role : std::uint8_t { test, transform };

    // Runs its top level and, for a test, `init`. Throws an Error.
    RuleScript(RuleBuilder& builder, const std::string& path, Role role);
    RuleScript(const RuleScript&) = delete;
    RuleScript& operator=(const RuleScript&) = delete;
    ~RuleScript() = default;

    const std::vector<lua::Need>& needs() const { return needs_; }
    // Only while no worker runs.
    const lua::FailureLog& failures() const { return failures_; }
    // Runs `thread_init`, once all rules have declared their variables and sets. Failures are
    // counted for the first rule that starts it. Throws an Error.
    void start(const Rule& rule);

    // No value if it has failed.
    std::optional<bool> match(const ScriptCall& call);
    bool transform(Bytes in, std::span<const std::string> arguments, ByteBuffer& out,
                   Toolbox& tools);

private:
    template <typename Call>
    std::optional<bool> attempt(Toolbox& tools, Call call);
    void report(const lua::Failure& failure, Toolbox& tools);
    void claim_sets();

    void declare_variable(VariableName::Kind kind, std::string_view name) override;
    const VariableName& variable(VariableName::Kind kind, std::string_view name) override;
    void map_byte_variable(std::string_view name) override;
    std::size_t byte_variable(std::string_view name) override;
    bool open_set(std::string_view name) override;
    Addition add_to_set(std::string_view name, Bytes value) override;

    RuleContext& context_;
    RuleBuilder* builder_;      // while its rule is read
    Toolbox* tools_ = nullptr;  // during a call by a worker
    Role role_;
    std::uint32_t sid_ = 0;  // once it has started
    std::map<std::string, std::size_t, std::less<>> byte_variables_;
    std::vector<lua::Need> needs_;
    lua::FailureLog failures_;
    std::unique_ptr<lua::Script> script_;
};

}  // namespace hornbill
