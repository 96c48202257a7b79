#include "flow/exception_policy.h"

namespace hornbill {
namespace {

Policy policy_in(const Setting& setting, Policy automatic, Policy absent) {
    using enum Policy;
    return setting.choice(absent, {{"auto", automatic},
                                   {"ignore", ignore},
                                   {"pass-packet", pass_packet},
                                   {"pass-flow", pass_flow},
                                   {"bypass", bypass},
                                   {"drop-packet", drop_packet},
                                   {"drop-flow", drop_flow},
                                   {"reject", reject},
                                   {"rejectboth", reject_both}});
}

bool only_drops(Policy policy) {
    return policy == Policy::drop_packet || policy == Policy::drop_flow;
}

void check_midstream_policy(const Setting& config, Policy policy, bool picks_up) {
    const Setting own = config["stream.midstream-policy"];
    if (policy == Policy::pass_packet || policy == Policy::drop_packet)
        (own.has_value() ? own : config["exception-policy"])
            .refuse("a policy for midstream flows must apply to the whole flow");
    if (!own.has_value()) return;
    if (policy == Policy::drop_flow && !is_ips_mode(config)) own.refuse("drop-flow needs IPS mode");
    if (picks_up && policy != Policy::ignore && policy != Policy::pass_flow)
        own.refuse("with stream.midstream on, it must be ignore or pass-flow");
}

}  // namespace

std::string_view name_of(Policy policy) {
    constexpr auto names =
        std::to_array<std::string_view>({"ignore", "pass_packet", "pass_flow", "bypass",
                                         "drop_packet", "drop_flow", "reject", "reject_both"});
    return names[static_cast<std::size_t>(policy)];
}

bool is_ips_mode(const Setting& config) { return config["simulate-ips"].boolean(false); }

bool is_on_unless_inline(const Setting& config, std::string_view key) {
    return config[key].has_value() && config[key].boolean_or_auto(!is_ips_mode(config));
}

PerException<Policy> exception_policies(const Setting& config) {
    const bool ips = is_ips_mode(config);
    const bool picks_up = is_on_unless_inline(config, "stream.midstream");
    PerException<Policy> policies{};
    for (std::size_t index = 0; index < policies.size(); ++index) {
        const bool is_midstream = static_cast<Exception>(index) == Exception::midstream;
        const Policy automatic =
            ips && !(is_midstream && picks_up) ? Policy::drop_flow : Policy::ignore;
        const auto possible = [&](Policy policy) {
            return only_drops(policy) && !ips ? Policy::ignore : policy;
        };
        const Policy master = possible(policy_in(config["exception-policy"], automatic, automatic));
        const Policy policy = policy_in(config[exception_kinds[index].setting], automatic, master);
        if (is_midstream) check_midstream_policy(config, policy, picks_up);
        policies[index] = possible(policy);
    }
    return policies;
}

}  // namespace hornbill
