// The layouts of the operations in a version 4 COMPOUND. No length tells where one ends, so each
// must be known to reach the next.
#pragma once

#include "app/nfs/xdr.h"

namespace hornbill::nfs {

using Skip = void (*)(Xdr&);

struct Layout {
    std::uint32_t operation;
    // For CREATE and OPEN, only the arguments before the name.
    Skip arguments;
    Skip results;  // after a status of success
};

// Null for an operation that is unknown, or that is sent alone.
const Layout* layout_of(std::uint32_t operation);

void skip_attributes(Xdr& in);
void skip_state_id(Xdr& in);

}  // namespace hornbill::nfs
