#include "flow/exception_policy.h"

namespace hornbill {
namespace {

struct PolicyChoice {
    std::optional<Policy> policy;  // none for `auto`
};

constexpr auto policy_words = std::to_array<Spelling<PolicyChoice>>({
    {"auto", {}},
    {"ignore", {Policy::ignore}},
    {"pass-packet", {Policy::pass_packet}},
    {"pass-flow", {Policy::pass_flow}},
    {"bypass", {Policy::bypass}},
    {"drop-packet", {Policy::drop_packet}},
    {"drop-flow", {Policy::drop_flow}},
    {"reject", {Policy::reject}},
    {"rejectboth", {Policy::reject_both}},
});

struct PolicySettings {
    PolicyChoice master;
    std::optional<PolicyChoice> defrag_memcap, session_memcap, reassembly_memcap, flow_memcap;
    std::optional<PolicyChoice> midstream, parser_error;
    Toggle picks_up;
};

constexpr auto policy_table = table_of<PolicySettings>({
    {"exception-policy", as::choice<&PolicySettings::master, policy_words>, "auto",
     "For the policies that are not given; auto drops the flow inline"},
    {"stream.reassembly.memcap-policy",
     as::choice<&PolicySettings::reassembly_memcap, policy_words>, "",
     "For a segment that there is no memory for"},
    {"stream.midstream-policy", as::choice<&PolicySettings::midstream, policy_words>, "",
     "For a TCP flow without a handshake"},
    {"stream.midstream", as::flag_or_auto<&PolicySettings::picks_up>, "no",
     "Reassemble TCP flows without a handshake; auto does, except inline"},
    {"app-layer.error-policy", as::choice<&PolicySettings::parser_error, policy_words>, "",
     "For a flow whose parser gives up"},
    {"flow.memcap-policy", as::choice<&PolicySettings::flow_memcap, policy_words>, "",
     "Inline, for a packet whose flow there is no memory for"},
    {"stream.memcap-policy", as::choice<&PolicySettings::session_memcap, policy_words>, "",
     "Inline, for a TCP session that there is no memory for"},
    {"defrag.memcap-policy", as::choice<&PolicySettings::defrag_memcap, policy_words>, "",
     "For a fragment that there is no memory for"},
});

bool only_drops(Policy policy) {
    return policy == Policy::drop_packet || policy == Policy::drop_flow;
}

// What is left of a policy where there is no flow to remember it.
Policy for_one_packet(Policy policy) {
    switch (policy) {
        case Policy::pass_flow: return Policy::pass_packet;
        case Policy::drop_flow: return Policy::drop_packet;
        case Policy::bypass: return Policy::ignore;
        default: return policy;
    }
}

void check_midstream_policy(const Setting& config, Policy policy, bool picks_up, bool ips) {
    const Setting own = config["stream.midstream-policy"];
    if (policy == Policy::pass_packet || policy == Policy::drop_packet)
        (own.has_value() ? own : config["exception-policy"])
            .refuse("a policy for midstream flows must apply to the whole flow");
    if (!own.has_value()) return;
    if (policy == Policy::drop_flow && !ips) own.refuse("drop-flow needs IPS mode");
    if (picks_up && policy != Policy::ignore && policy != Policy::pass_flow)
        own.refuse("with stream.midstream on, it must be ignore or pass-flow");
}

}  // namespace

constinit const SettingRows exception_rows = policy_table;

std::string_view name_of(Policy policy) {
    constexpr auto names =
        std::to_array<std::string_view>({"ignore", "pass_packet", "pass_flow", "bypass",
                                         "drop_packet", "drop_flow", "reject", "reject_both"});
    return names[static_cast<std::size_t>(policy)];
}

bool picks_up_midstream(const Setting& config, bool ips) {
    return is_on(policy_table.read(config).picks_up, !ips);
}

PerException<Policy> exception_policies(const Setting& config, bool ips) {
    const PolicySettings given = policy_table.read(config);
    const PerException<std::optional<PolicyChoice>> own{
        given.defrag_memcap, given.session_memcap, given.reassembly_memcap,
        given.flow_memcap,   given.midstream,      given.parser_error};
    const bool picks_up = is_on(given.picks_up, !ips);
    const auto possible = [&](Policy policy) {
        return only_drops(policy) && !ips ? Policy::ignore : policy;
    };
    PerException<Policy> policies{};
    for (std::size_t index = 0; index < policies.size(); ++index) {
        const bool is_midstream = static_cast<Exception>(index) == Exception::midstream;
        const Policy automatic =
            ips && !(is_midstream && picks_up) ? Policy::drop_flow : Policy::ignore;
        const Policy master = possible(given.master.policy.value_or(automatic));
        const Policy policy = own[index].value_or(PolicyChoice{master}).policy.value_or(automatic);
        if (is_midstream) check_midstream_policy(config, policy, picks_up, ips);
        policies[index] =
            possible(exception_kinds[index].has_flow ? policy : for_one_packet(policy));
    }
    return policies;
}

}  // namespace hornbill
