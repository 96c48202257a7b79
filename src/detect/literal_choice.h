#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "rules/steps.h"
#include "search/literal.h"

namespace hornbill {

// The literal that best rules out buffers, if the steps need any. `size_limit` bounds the buffer.
std::optional<Literal> choose_literal(const Steps& steps,
                                      std::size_t size_limit = Literal::anywhere);

// The same, of those that are `wanted`.
std::optional<Literal> choose_literal(const Steps& steps, std::size_t size_limit,
                                      const std::function<bool(const Literal&)>& wanted);

// The greatest of the numbers, or `Literal::anywhere` if they have no end.
std::size_t highest_of(const NumberSet& sizes);

}  // namespace hornbill
