#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/byte_buffer.h"

namespace hornbill {

// There is one for each name and kind, across reloads too, so they are compared by address.
struct VariableName {
    enum class Kind : std::uint8_t {
        flow_bit,
        flow_integer,
        flow_text,
        entropy,
        packet_text,
        alert_text,
        host_bit
    };

    Kind kind;
    std::string text;

    auto operator<=>(const VariableName&) const = default;
};

// What rules have noted about a flow or a packet, in the order in which they did.
class FlowVariables {
public:
    struct Variable {
        const VariableName* name;
        std::uint64_t number = 0;  // for an entropy, the bits of a double
        ByteBuffer text;
    };

    explicit FlowVariables(Memory& memory) : variables_{&memory} {}

    const Variable* find(const VariableName* name) const {
        const auto found = std::ranges::find(variables_, name, &Variable::name);
        return found == variables_.end() ? nullptr : &*found;
    }
    Variable& set(const VariableName* name) {
        const auto found = std::ranges::find(variables_, name, &Variable::name);
        if (found != variables_.end()) return *found;
        variables_.push_back({name, 0, ByteBuffer{memory()}});
        return variables_.back();
    }
    void unset(const VariableName* name) {
        std::erase_if(variables_, [&](const Variable& variable) { return variable.name == name; });
    }
    void clear() { variables_.clear(); }

    Memory& memory() const { return *variables_.get_allocator().resource(); }
    auto begin() const { return variables_.begin(); }
    auto end() const { return variables_.end(); }
    std::size_t size() const { return variables_.size(); }
    bool empty() const { return variables_.empty(); }

private:
    PoolVector<Variable> variables_;
};

}  // namespace hornbill
