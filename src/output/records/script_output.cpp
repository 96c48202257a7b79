// `lua`: scripts that are called for packets, alerts, transactions, files, streams or flows.
#include <filesystem>
#include <map>

#include "output/output.h"
#include "output/output_script.h"
#include "output/output_types.h"
#include "rules/rule_script.h"

namespace hornbill {
namespace {

// How much of each body has been logged, by flow and transaction.
using BodyProgress = std::map<std::pair<std::uint64_t, std::uint64_t>, PerDirection<std::uint64_t>>;

// What the workers share, at the gate.
struct ScriptInUse {
    std::shared_ptr<OutputScript> script;
    std::shared_ptr<const Recorder> recorder{};  // says when a transaction is due, as for EVE
    std::shared_ptr<BodyProgress> bodies = std::make_shared<BodyProgress>();
};

std::vector<Output::Topic> topics_for(OutputScript::Subject subject) {
    using enum Output::Topic;
    using Subject = OutputScript::Subject;
    switch (subject) {
        case Subject::packets: return {packet};
        case Subject::alerts: return {alert};
        case Subject::transactions: return {transaction};
        case Subject::files: return {file};
        case Subject::streams: return {stream};
        case Subject::bodies: return {packet, flow};
        case Subject::flows: return {flow};
        default: return {};
    }
}

class ScriptOutput final : public Output {
public:
    ScriptOutput(OutputContext& common, ScriptInUse use)
        : Output{common, topics_for(use.script->subject())}, use_{std::move(use)} {}

    void on_packet(const PacketContext& context, const Findings&, PacketBacklog*) override {
        if (logs_bodies()) return log_bodies(context);
        if (context.packet.ip_version() != 0) log(lua::Scene::of(context));
    }

    void on_alert(const PacketContext& context, const Alert& alert) override {
        lua::Scene scene = lua::Scene::of(context, alert.transaction);
        scene.rule = view_of(*alert.rule);
        scene.rule->message = alert.message();
        if (context.packet.ip_version() != 0) log(scene);
    }

    void on_file(const PacketContext& context, const Transaction& transaction,
                 const File& file) override {
        lua::Scene scene = lua::Scene::of(context, &transaction);
        scene.file = &file;
        log(scene);
    }

    bool on_transaction(const PacketContext& context, const Transaction& transaction,
                        bool complete) override {
        if (context.protocol() != use_.script->protocol()) return true;
        if (!complete && !(use_.recorder && use_.recorder->due(transaction))) return false;
        log(lua::Scene::of(context, &transaction), {.transaction = transaction.id});
        return true;
    }

    void on_stream(const PacketContext& context, Direction direction,
                   const Window& piece) override {
        log(lua::Scene::of(context),
            {.piece = {{piece.bytes, direction, piece.offset == 0, piece.is_last}}});
    }

    void on_flow(const FlowSummary& summary, bool alerted) override {
        if (logs_bodies()) return forget_bodies(summary.flow.id, UINT64_MAX);
        log({.flow = &summary.flow,
             .protocols = &summary.protocols,
             .variables = &summary.variables,
             .flow_has_alerted = alerted});
    }

    void report(Stats& stats) const override {
        if (failures_ > 0) stats.add("unseen.output_script_error", failures_);
    }

private:
    bool logs_bodies() const { return use_.script->subject() == OutputScript::Subject::bodies; }

    void log(const lua::Scene& scene, const lua::LogArguments& arguments = {}) {
        common_.store_numbers.wait_for_turn();
        if (!use_.script->log(scene, arguments)) ++failures_;
    }

    void log_bodies(const PacketContext& context) {
        if (context.protocol() != use_.script->protocol() || context.conversation == nullptr ||
            context.conversation->transactions.empty())
            return;
        const TransactionList& transactions = context.conversation->transactions;
        forget_bodies(context.flow->id, transactions.front().id);
        const bool flow_ends = context.tcp != nullptr && context.ends_stream();
        const auto log_both = [&](const Transaction& transaction) {
            const bool ends = flow_ends || protocol_of(context).is_complete(transaction);
            for (const Direction direction : both_directions)
                log_body(context, transaction, direction, ends);
        };
        if (!flow_ends) return transactions.for_each_due(log_both);
        for (const Transaction& transaction : transactions) log_both(transaction);
    }

    // As in Suricata, the end is told on each packet of the receiver while the transaction lasts.
    void log_body(const PacketContext& context, const Transaction& transaction, Direction direction,
                  bool ends) {
        const Body* body = transaction.content(direction);
        std::uint64_t& logged = (*use_.bodies)[{context.flow->id, transaction.id}][direction];
        const Bytes fresh = body != nullptr ? last(body->kept(), body->size() - logged) : "";
        if (fresh.empty() && !(ends && direction != context.direction)) return;
        log(lua::Scene::of(context, &transaction),
            {transaction.id, {{fresh, direction, logged == 0 && !fresh.empty(), ends}}});
        if (body != nullptr) logged = body->size();
    }

    // Those of the transactions before this one.
    void forget_bodies(std::uint64_t flow, std::uint64_t transaction) {
        common_.store_numbers.wait_for_turn();
        use_.bodies->erase(use_.bodies->lower_bound({flow, 0}),
                           use_.bodies->lower_bound({flow, transaction}));
    }

    ScriptInUse use_;
    std::uint64_t failures_ = 0;
};

struct ScriptOptions {
    std::vector<std::string> scripts;
    std::string directory, module_path, c_module_path;
};

constexpr auto script_rows = table_of<ScriptOptions>({
    {"scripts", as::texts<&ScriptOptions::scripts>, "", "The scripts' files"},
    {"scripts-dir", as::text<&ScriptOptions::directory>, "",
     "Where they are, if not in the working directory"},
    {"path", as::text<&ScriptOptions::module_path>, "", "Where `require` looks for Lua modules"},
    {"cpath", as::text<&ScriptOptions::c_module_path>, "", "Where it looks for C modules"},
});

void add_script_outputs(const Setting& entry, OutputSettings& all) {
    const ScriptOptions options = script_rows.read(entry);
    for (const std::string& name : options.scripts) {
        ScriptInUse use{std::make_shared<OutputScript>(
            std::filesystem::path{options.directory} / name,
            lua::Environment{.protocols = all.protocols,
                             .log_directory = all.directory,
                             .module_path = options.module_path,
                             .c_module_path = options.c_module_path})};
        if (use.script->subject() == OutputScript::Subject::transactions) {
            if (++all.transaction_logs > 32)
                entry.refuse("at most 32 scripts and EVE outputs can log transactions");
            if (const auto make = all.protocols[use.script->protocol()].make_recorder)
                use.recorder = make({});
        }
        all.scripts.push_back(use.script);
        all.add<ScriptOutput>(use);
    }
    all.add_directory("");  // `setup` may be the first to write there
}

}  // namespace

constinit const OutputType script_output{
    .settings = script_rows, .configure = add_script_outputs, .repeats = true};

}  // namespace hornbill
