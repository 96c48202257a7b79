#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "detect/literal.h"

struct hs_database;
struct hs_scratch;

namespace hornbill {

// Finds literals anywhere in long buffers, with Vectorscan or Hyperscan.
class VectorScanner {
public:
    // One worker's space, which grows to suit each scanner that it is prepared for.
    using Scratch = std::shared_ptr<hs_scratch*>;

    // False in a build without the library, and on a processor that it does not support.
    static bool is_available();

    VectorScanner(std::span<const Literal> literals, std::span<const std::uint32_t> members);

    void prepare(Scratch& scratch) const;
    // Appends the index of each literal that occurs, wherever that is.
    void scan(Bytes bytes, const Scratch& scratch, std::vector<std::uint32_t>& found) const;

private:
    std::shared_ptr<hs_database> database_;
};

}  // namespace hornbill
