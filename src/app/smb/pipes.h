// DCERPC over named pipes (MS-RPCE, section 2.1.1.2).
#pragma once

#include "app/smb/session.h"

namespace hornbill::smb {

// Each direction of a pipe is a stream of PDUs, however reads and writes cut it. These return false
// at bytes that are not DCERPC.

// For the first or only bytes of a message's data.
bool feed_pipe(const Session& session, const Header& header, const Handle& pipe, Bytes bytes);
// For the rest.
bool feed_pipe_more(const Session& session, const Header& header, const Handle& pipe, Bytes bytes);

}  // namespace hornbill::smb
