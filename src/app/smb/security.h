#pragma once

#include "app/smb/session.h"

namespace hornbill::smb {

// Opens the exchange of a session setup, with the user or the ticket that its security blob names.
SessionSetup& open_session_setup(const Session& session, const Header& header, Bytes blob);

}  // namespace hornbill::smb
