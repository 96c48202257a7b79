#include "worker/enforcer.h"

#include <fmt/core.h>

namespace hornbill {

Policy Enforcer::apply(Exception exception, TrackedFlow& flow, Verdict& verdict) {
    using enum Policy;
    const auto index = static_cast<std::size_t>(exception);
    const Policy policy = settings_.policies[index];
    flow.exceptions[index] = policy;
    ++exceptions_[index];
    if (policy == ignore) return policy;

    if (policy >= reject) verdict.reject(policy == reject ? Rejected::source : Rejected::both);
    if (policy >= drop_packet && !settings_.ips) return policy;
    verdict.exempt = true;
    if (policy >= drop_packet) verdict.drop(exception_kinds[index].reason);
    if (policy >= drop_flow) flow.action = FlowAction::drop_by_policy;
    verdict.bypass = policy == bypass;
    if (policy == pass_flow || policy == bypass) flow.decide(FlowAction::pass);
    return policy;
}

void Enforcer::count(const Verdict& verdict) {
    if (!verdict.dropped) {
        ++accepted_;
        return;
    }
    ++(verdict.rejected == Rejected::nobody ? blocked_ : rejected_);
    ++drops_[static_cast<std::size_t>(*verdict.dropped)];
}

void Enforcer::report(Stats& stats) const {
    for (std::size_t index = 0; index < exceptions_.size(); ++index) {
        const Policy chosen = settings_.policies[index];
        if (chosen == Policy::ignore) continue;
        const Counter family = std::to_array<Counter>(
            {"exception_policy.tcp.reassembly.*", "exception_policy.tcp.midstream.*",
             "exception_policy.app_layer.error.*"})[index];
        using enum Policy;
        for (const Policy policy :
             {pass_packet, pass_flow, bypass, drop_packet, drop_flow, reject, reject_both})
            stats.add(family, name_of(policy), policy == chosen ? exceptions_[index] : 0);
    }
    if (!settings_.ips) return;
    stats.add("ips.accepted", accepted_);
    stats.add("ips.blocked", blocked_);
    stats.add("ips.rejected", rejected_);
    for (std::size_t reason = 0; reason < drops_.size(); ++reason)
        stats.add(
            counter_named(fmt::format("ips.drop_reason.{}", drop_reason_names[reason].counter)),
            drops_[reason]);
}

}  // namespace hornbill
