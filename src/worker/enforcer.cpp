#include "worker/enforcer.h"

#include <fmt/core.h>

namespace hornbill {

Policy Enforcer::apply(Exception exception, Verdict& verdict) {
    using enum Policy;
    const std::size_t index = index_of(exception);
    const Policy policy = settings_.policies[index];
    ++exceptions_[index];
    if (policy == ignore) return policy;

    if (policy >= reject) verdict.reject(policy == reject ? Rejected::source : Rejected::both);
    if (policy >= drop_packet && !settings_.ips) return policy;
    verdict.exempt = true;
    if (policy >= drop_packet) verdict.drop(exception_kinds[index].reason);
    verdict.bypass = policy == bypass;
    return policy;
}

Policy Enforcer::apply(Exception exception, TrackedFlow& flow, Verdict& verdict) {
    using enum Policy;
    const Policy policy = apply(exception, verdict);
    flow.exceptions[index_of(exception)] = policy;
    if (policy >= drop_flow && settings_.ips) flow.action = FlowAction::drop_by_policy;
    if (policy == pass_flow || policy == bypass) flow.decide(FlowAction::pass);
    return policy;
}

void Enforcer::count(const Verdict& verdict) {
    if (!verdict.dropped) {
        ++accepted_;
        if (!verdict.rewritten.empty()) ++replaced_;
        return;
    }
    ++(verdict.rejected == Rejected::nobody ? blocked_ : rejected_);
    ++drops_[static_cast<std::size_t>(*verdict.dropped)];
}

void Enforcer::report(Stats& stats) const {
    for (std::size_t index = 0; index < exceptions_.size(); ++index) {
        const Policy chosen = settings_.policies[index];
        if (chosen == Policy::ignore) continue;
        const ExceptionKind& kind = exception_kinds[index];
        using enum Policy;
        for (const Policy policy :
             {pass_packet, pass_flow, bypass, drop_packet, drop_flow, reject, reject_both})
            if (kind.has_flow || (policy != pass_flow && policy != drop_flow))
                stats.add(kind.counters, name_of(policy),
                          policy == chosen ? exceptions_[index] : 0);
    }
    if (!settings_.ips) return;
    stats.add("ips.accepted", accepted_);
    stats.add("ips.blocked", blocked_);
    stats.add("ips.rejected", rejected_);
    stats.add("ips.replaced", replaced_);
    for (std::size_t reason = 0; reason < drops_.size(); ++reason)
        stats.add(
            counter_named(fmt::format("ips.drop_reason.{}", drop_reason_names[reason].counter)),
            drops_[reason]);
}

}  // namespace hornbill
