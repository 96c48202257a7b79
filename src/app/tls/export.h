#pragma once

#include "protocol/transaction.h"

namespace hornbill::tls {

// As `Protocol::export_certificates`.
bool export_certificates(const Transaction& transaction, Direction direction, ByteBuffer& pem,
                         ByteBuffer& summary);

}  // namespace hornbill::tls
